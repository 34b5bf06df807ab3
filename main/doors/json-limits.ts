// Parsing cannot be interrupted, and 64 MiB of brackets would take the host many seconds and gigabytes.
const MAX_DEPTH = 128;
const MAX_VALUES = 500_000;

/** Where the string that opens at `start` closes. */
function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text[before] === '\\') before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

/** Says which limit of shape this JSON text is past, if any. Call it before parsing what an agent sent. */
export function excessIn(text: string): string | undefined {
  let depth = 0;
  let values = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = endOfString(text, at);
    else if (char === ']' || char === '}') depth--;
    else if (char === '[' || char === '{' || char === ',') {
      if (char !== ',' && ++depth > MAX_DEPTH) return `A message may be nested ${MAX_DEPTH} levels deep.`;
      if (++values > MAX_VALUES) return `A message may hold ${MAX_VALUES.toLocaleString('en-US')} values.`;
    }
  }
  return undefined;
}
