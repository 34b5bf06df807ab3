import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { failure } from '../../shared/rpc/errors';
import { isMissing } from '../os/errno';
import { parseMessage } from '../owner/message';

/** Tokens by address, so that none is ever sent to a host that did not issue it. */
export function readTokens(path: string): Record<string, string> {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    if (isMissing(error)) return {};
    throw error;
  }
  const tokens = text.trim() === '' ? {} : parseMessage<Record<string, string>>(text);
  // Anything else is some other file, which must not be overwritten.
  if (tokens && Object.entries(tokens).every(([url, token]) => URL.canParse(url) && typeof token === 'string'))
    return tokens;
  throw failure('bad_token_file', `${path} does not hold Gangway's tokens. Name another file, or remove this one.`);
}

export function saveToken(path: string, url: string, token: string): void {
  const draft = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, JSON.stringify({ ...readTokens(path), [url]: token }, null, 2), { mode: 0o600 });
  renameSync(draft, path);
}
