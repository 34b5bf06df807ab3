// A reply as a binary frame: one line of JSON, then the UTF-8 of each long text that `attached` names, in that order.
// Escaping a megabyte for JSON and parsing it again takes several times longer than sending it.
import { LongText } from '../core/text/long-text';
import { allocate } from '../os/spare-memory';

const MIN_ATTACHED_CHARS = 16 * 1024;

type Fields = Record<string, unknown>;

function attachable(field: unknown): Buffer | string | undefined {
  if (field instanceof LongText) return field.bytes;
  return typeof field === 'string' && field.length >= MIN_ATTACHED_CHARS && field.isWellFormed() ? field : undefined;
}

/** Undefined for a result with no long text, which goes as plain JSON. */
export function encodeFrame(id: unknown, result: unknown): Buffer | undefined {
  if (typeof result !== 'object' || result === null) return undefined;
  const rest: Fields = {};
  const attached: Record<string, number> = {};
  const texts: (Buffer | string)[] = [];
  for (const [name, field] of Object.entries(result)) {
    const text = attachable(field);
    if (text) {
      attached[name] = Buffer.byteLength(text);
      texts.push(text);
    } else rest[name] = field;
  }
  if (texts.length === 0) return undefined;
  const head = `${JSON.stringify({ jsonrpc: '2.0', id, result: rest, attached })}\n`;
  const frame = allocate(Object.values(attached).reduce((sum, bytes) => sum + bytes, Buffer.byteLength(head)));
  let at = frame.write(head);
  for (const text of texts) at += typeof text === 'string' ? frame.write(text, at) : text.copy(frame, at);
  return frame.subarray(0, at);
}

/** Gives the reply as plain JSON would have. */
export function decodeFrame(frame: Buffer): { id: number; result: Fields } {
  let at = frame.indexOf('\n') + 1;
  const { id, result, attached } = JSON.parse(frame.toString('utf8', 0, at)) as {
    id: number;
    result: Fields;
    attached: Record<string, number>;
  };
  for (const [name, length] of Object.entries(attached)) result[name] = frame.toString('utf8', at, (at += length));
  return { id, result };
}
