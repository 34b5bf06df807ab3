// oxlint-disable no-control-regex

/** A private OSC number, which other terminals ignore. */
export const MARK_CODE = 7717;

export type Mark = { kind: 'prompt'; exitCode: number } | { kind: 'cwd'; path: string } | { kind: 'command' };

// An escape sequence that has begun and not yet ended.
const UNFINISHED = /\x1b(?:\[[0-?]*[ -/]*|[\]P][^\x07\x1b]*\x1b?|[ -/]*)$/;
// Longer than any mark, so what is longer still can be passed on in pieces.
const MAX_HELD = 8192;

/**
 * Takes the shell's marks out of a terminal's output. A mark counts only if it has the nonce, which no program is given,
 * and a higher number than the last, so that a redrawn or replayed prompt is not a new one.
 */
export class MarkReader {
  private readonly opening: string;
  private held = '';
  private lastNumber = 0;

  constructor(nonce: string) {
    this.opening = `\x1b]${MARK_CODE};${nonce};`;
  }

  /** Text and marks in order. No piece of text ends inside an escape sequence of ordinary length. */
  read(chunk: string): (string | Mark)[] {
    const text = this.held + chunk;
    this.held = UNFINISHED.exec(text.slice(-MAX_HELD))?.[0] ?? '';
    const [first = '', ...marked] = text.slice(0, text.length - this.held.length).split(this.opening);
    const pieces = marked.flatMap((piece) => {
      const end = piece.indexOf('\x07');
      return end < 0 ? [] : [this.parse(piece.slice(0, end)), piece.slice(end + 1)];
    });
    return [first, ...pieces].filter((piece): piece is string | Mark => !!piece);
  }

  private parse(body: string): Mark | undefined {
    const [, number, kind, value = ''] = /^(\d+);(prompt|cwd|command);(.*)$/s.exec(body) ?? [];
    if (!(Number(number) > this.lastNumber)) return undefined;
    this.lastNumber = Number(number);
    if (kind === 'command') return { kind };
    return kind === 'cwd' ? { kind, path: value } : { kind: 'prompt', exitCode: Number(value) };
  }
}
