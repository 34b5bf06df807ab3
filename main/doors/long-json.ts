import { LongText, longTextsIn } from '../core/text/long-text';
import { allocate, enlarge } from '../os/spare-memory';

// Enough for the escapes in most text.
const ROOM = 1.25;

function* piecesOf(id: unknown, result: object): Generator<string> {
  yield `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":`;
  const fields = Object.entries(result).filter(([, field]) => field !== undefined);
  for (const [index, [name, field]] of fields.entries()) {
    yield `${index === 0 ? '{' : ','}${JSON.stringify(name)}:`;
    if (field instanceof LongText) {
      yield '"';
      for (const piece of field.pieces()) yield JSON.stringify(piece).slice(1, -1);
      yield '"';
    } else {
      yield JSON.stringify(field);
    }
  }
  yield '}}';
}

/** The reply as `JSON.stringify` would give it, without a string of megabytes. Undefined if it has no `LongText`. */
export function encodeLongJson(id: unknown, result: unknown): Buffer | undefined {
  const size = longTextsIn(result).reduce((sum, { bytes }) => sum + bytes.length, 0);
  if (size === 0) return undefined;
  let json = allocate(Math.ceil(size * ROOM));
  let at = 0;
  for (const piece of piecesOf(id, result as object)) {
    const end = at + Buffer.byteLength(piece);
    if (end > json.length) json = enlarge(json, 2 * end);
    at += json.write(piece, at);
  }
  return json.subarray(0, at);
}
