// A list of MCP servers holds the headers that they are sent.
const CREDENTIAL_NAME =
  /TOKEN(?!IZER)|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY|MCP_SERVERS$|(^|_)(KEY|PASS|PWD|PAT|AUTH|COOKIE|DSN|WEBHOOK)(_|$)/i;
// Named like credentials, but they only say where to find or how to configure something.
const HARMLESS_NAME = /^(SSH_AUTH_SOCK|GIT_CONFIG_KEY_\d+|PWD)$/;
const URL_PASSWORD = /^[a-z][\w+.-]*:\/\/[^/:@\s]*:([^@\s]+)@/i;

/** The part of a variable's value that looks like a credential, if any does. */
export function credentialIn(name: string, value: string): string | undefined {
  return URL_PASSWORD.exec(value)?.[1] ?? (CREDENTIAL_NAME.test(name) && !HARMLESS_NAME.test(name) ? value : undefined);
}
