import { execFile } from 'node:child_process';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Notice } from '../../shared/model/notice';
import { SYSTEM_PATH } from '../os/system-program';
import type { Notifier } from './notices';

const USES_NOTIFY_SEND = process.platform !== 'darwin' && process.platform !== 'win32';
// The helpers for macOS and Windows stay until the notification has gone, but fail at once.
const FAILS_WITHIN_MS = 1000;
const TERMUX_TIMEOUT_MS = 10_000;

/** node-notifier passes text as bare arguments. Behind a zero-width space, none reads as an option or a plist. */
function asArgument(text: string): string {
  return /^[\p{L}\p{N}]/u.test(text) ? text : `\u200B${text}`;
}

/** notify-send expands backslash escapes in a body, and the daemon then reads it as markup. */
function asNotifySendBody(text: string): string {
  return text.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

async function show({ title, body, urgency }: Notice): Promise<void> {
  // Loading it and starting its program hold the event loop, so the call that caused this is answered first.
  await nextTurn();
  const { default: notifier } = await import('node-notifier');
  const notification = USES_NOTIFY_SEND
    ? { title: asArgument(title), message: asArgument(asNotifySendBody(body)), urgency, 'app-name': 'Gangway' }
    : { title: asArgument(title), message: asArgument(body) };
  const ended = new Promise<void>((resolve, reject) => {
    // A string in place of an error is only a warning from a program that succeeded.
    notifier.notify(notification, (error) => (error instanceof Error ? reject(explain(error)) : resolve()));
  });
  await (USES_NOTIFY_SEND ? ended : Promise.race([ended, sleep(FAILS_WITHIN_MS)]));
}

/** node-notifier knows nothing of Android. */
async function showInTermux({ title, body, urgency }: Notice): Promise<void> {
  const priority = { low: 'low', normal: 'default', critical: 'high' }[urgency ?? 'normal'];
  const args = ['--title', asArgument(title), '--content', asArgument(body), '--priority', priority];
  // Without the Termux:API app it never ends.
  const options = { env: { ...process.env, PATH: SYSTEM_PATH }, timeout: TERMUX_TIMEOUT_MS };
  await promisify(execFile)('termux-notification', args, options).catch(() => {
    throw explain(new Error('it needs "pkg install termux-api" and the Termux:API app'));
  });
}

function explain(error: Error): Error {
  const cause = error.message.trim().split('\n').at(-1);
  return new Error(`No notification could be shown (${cause}). The owner still gets it in Chat.`);
}

/** Native notifications for a host without Electron. */
export const systemNotifier: Notifier =
  process.platform === 'android'
    ? { backend: 'termux-notification', show: showInTermux }
    : { backend: 'node-notifier', show };
