import type { WebSocket } from 'ws';
import { LongText, longTextsIn } from '../core/text/long-text';
import { release } from '../os/spare-memory';
import { encodeFrame } from './binary-frames';

/** Sends a reply that is never made into one string. */
export type LongReply = (socket: WebSocket) => void;

/** The very text that `JSON.stringify` would give, as the fragments of one message. */
function sendInFragments(socket: WebSocket, id: unknown, result: object): void {
  const fields = Object.entries(result).filter(([, field]) => field !== undefined);
  let text = `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":`;
  for (const [index, [name, field]] of fields.entries()) {
    text += `${index === 0 ? '{' : ','}${JSON.stringify(name)}:`;
    if (field instanceof LongText) {
      socket.send(`${text}"`, { fin: false });
      for (const piece of field.pieces()) socket.send(JSON.stringify(piece).slice(1, -1), { fin: false });
      field.release();
      text = '"';
    } else {
      text += JSON.stringify(field);
    }
  }
  socket.send(`${text}}}`);
}

export function asFragments(id: unknown, result: unknown): LongReply | undefined {
  return longTextsIn(result).length > 0 ? (socket) => sendInFragments(socket, id, result as object) : undefined;
}

export function asBinaryFrame(id: unknown, result: unknown): LongReply | undefined {
  const frame = encodeFrame(id, result);
  for (const text of longTextsIn(result)) text.release();
  return frame && ((socket) => socket.send(frame, () => release(frame)));
}
