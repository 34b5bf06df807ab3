// A reply as a binary frame: one line of JSON, then the UTF-8 of each long text that `attached` names, in that order.
// Escaping a megabyte for JSON and parsing it again takes several times longer than sending it.

const LONG_TEXT = 16 * 1024;

type Fields = Record<string, unknown>;

/** Undefined for a result with no long text, which goes as plain JSON. */
export function encodeFrame(id: unknown, result: unknown): Buffer | undefined {
  if (typeof result !== 'object' || result === null) return undefined;
  const long = Object.entries(result).filter(
    (field): field is [string, string] =>
      typeof field[1] === 'string' && field[1].length >= LONG_TEXT && field[1].isWellFormed(),
  );
  if (long.length === 0) return undefined;
  const attached = Object.fromEntries(long.map(([name, text]) => [name, Buffer.byteLength(text)]));
  const rest = Object.fromEntries(Object.entries(result).filter(([name]) => !(name in attached)));
  const head = `${JSON.stringify({ jsonrpc: '2.0', id, result: rest, attached })}\n`;
  const frame = Buffer.allocUnsafe(
    Object.values(attached).reduce((sum, bytes) => sum + bytes, Buffer.byteLength(head)),
  );
  let at = frame.write(head);
  for (const [, text] of long) at += frame.write(text, at);
  return frame;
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
