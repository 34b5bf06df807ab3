import type { Writable } from 'node:stream';
import { ErrorCode, messageOf } from '../../shared/rpc/errors';
import { builtFile } from '../os/folders';
import { nextPoll } from '../os/pace';
import { Queue } from '../os/queue';
import { type Message, parseMessage } from './message';

// Parsing cannot be interrupted, and at this size it would keep every other agent waiting for some 10 ms.
const LARGE_BYTES = 4 * 1024 * 1024;

const turns = new Queue();

async function parseInThread(bytes: Buffer, sender: Writable): Promise<Message> {
  const { Worker } = await import('node:worker_threads');
  // Joining the message has held the event loop already, and so will starting a thread.
  await nextPoll();
  if (sender.destroyed) throw new Error('its sender has gone');
  const transferList = [bytes.buffer as ArrayBuffer];
  const thread = new Worker(builtFile('main', 'parser.js'), { workerData: bytes, transferList, execArgv: [] });
  const end = (): void => void thread.terminate();
  sender.once('close', end);
  return new Promise<Message>((resolve, reject) => {
    thread.on('message', resolve).on('error', reject);
    thread.on('exit', () => reject(new Error('its sender has gone')));
  }).finally(() => sender.off('close', end));
}

/**
 * A large message is handed to another thread, so `bytes` may be empty afterwards. That work ends if `sender` closes.
 * It never rejects.
 */
export function readMessage(bytes: Buffer, sender: Writable): Message | Promise<Message> {
  if (bytes.length < LARGE_BYTES) return parseMessage(bytes);
  return (
    turns
      .run(() => parseInThread(bytes, sender))
      // Taking in the result has held the event loop already.
      .finally(nextPoll)
      .catch((error) => ({ code: ErrorCode.parse, why: `The message could not be read: ${messageOf(error)}` }))
  );
}
