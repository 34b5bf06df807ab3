import { readFile } from 'node:fs/promises';
import { protocol, session } from 'electron';
import { getMimeType } from 'hono/utils/mime';
import { CONTENT_SECURITY_POLICY } from '../../shared/owner/content-policy';
import { builtFile } from '../os/folders';

const SCHEME = 'app';

/** The window's own origin. With file: addresses, the page could read any file on the machine. */
export const ORIGIN = `${SCHEME}://gangway`;

// The clipboard is for copy buttons and for pasting into a terminal.
const PERMISSIONS = new Set(['clipboard-sanitized-write', 'clipboard-read']);

/** Must be called before Electron is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

/** Serves the built window, and leaves its page nothing else. */
export function serveSite(): void {
  if (protocol.isProtocolHandled(SCHEME)) return;
  protocol.handle(SCHEME, ({ url }) => serve(new URL(url).pathname));
  const { defaultSession } = session;
  defaultSession.setPermissionRequestHandler((_, permission, answer) => answer(PERMISSIONS.has(permission)));
  defaultSession.setPermissionCheckHandler((_, permission) => PERMISSIONS.has(permission));
  // Otherwise Chromium fetches a dictionary from Google.
  defaultSession.setSpellCheckerLanguages([]);
  defaultSession.setSpellCheckerEnabled(false);
}

/** A parsed address holds no `..`, and `path` is not decoded, so it cannot lead out of the folder. */
async function serve(path: string): Promise<Response> {
  const file = builtFile('renderer', path === '/' ? 'index.html' : path);
  const headers = {
    'content-type': getMimeType(file) ?? 'application/octet-stream',
    'content-security-policy': CONTENT_SECURITY_POLICY,
  };
  return readFile(file).then(
    (bytes) => new Response(bytes, { headers }),
    () => new Response(null, { status: 404 }),
  );
}
