const LOOPBACK = /^(http:\/\/(?:127\.0\.0\.1|\[::1\]|localhost))(?::\d{1,5})?(?=[/?]|$)/;
// A browser would run or show these itself, rather than hand them to an app.
const BROWSER_SCHEMES = /^(https?|wss?|ftp|file|data|blob|about|javascript|vbscript|view-source|filesystem):$/;

/** HTTPS, a port on the user's own machine, or an app's own scheme such as `cursor:`. */
export function isRedirectUri(uri: string): boolean {
  if (!/^[!-~]+$/.test(uri) || uri.includes('#') || !URL.canParse(uri)) return false;
  const { protocol, username, password } = new URL(uri);
  return !username && !password && (protocol === 'https:' || LOOPBACK.test(uri) || !BROWSER_SCHEMES.test(protocol));
}

/** Character for character. Only a loopback port may differ, since an app takes a free one (RFC 8252, 7.3). */
export function isRegistered(uri: string, registered: readonly string[]): boolean {
  const portless = (each: string): string => each.replace(LOOPBACK, '$1');
  return URL.canParse(uri) && registered.some((each) => portless(each) === portless(uri));
}

/** Who gets the access, in words that the client cannot choose freely. */
export function describeDestination(uri: string): string {
  if (LOOPBACK.test(uri)) return 'an app on this device';
  const { protocol, host } = new URL(uri);
  return protocol === 'https:' ? host : `the app that opens ${protocol} links`;
}
