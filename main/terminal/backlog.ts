// oxlint-disable no-control-regex

export interface BacklogParts {
  draw(text: string): void;
  /** How many lines the screen and its scrollback hold between them, with room to spare. */
  linesKept(): number;
  /** Holds the program up, or lets it go on. */
  setPaused(paused: boolean): void;
}

// Others get a turn by the clock, since drawing is ten times slower until its code has been compiled.
const SLICE_MS = 2;
const STEP_CHARS = 4 * 1024;
// A piece this large means that more is coming.
const FLOOD_CHARS = 8 * 1024;
// A flood of plain lines is drawn this often. What scrolls out of reach in between is never drawn at all.
const FLOOD_FRAME_MS = 250;
const MAX_CHARS = 4 * 1024 * 1024;
// What can leave a trace after its line has scrolled away: escape sequences and shifts of the character set.
const LASTING = /[\x1b\x0e\x0f\x80-\x9f]/;

/** Cuts from plain text the lines that would scroll away unseen. The screen ends up the same. */
function withoutUnseen(plain: string, linesKept: number): string {
  const headEnd = plain.indexOf('\r\n') + 2;
  let tailStart = plain.length;
  for (let lines = 0; lines <= linesKept && tailStart > headEnd; lines++)
    tailStart = plain.lastIndexOf('\r\n', tailStart - 1);
  return headEnd > 1 && tailStart > headEnd ? plain.slice(0, headEnd) + plain.slice(tailStart + 2) : plain;
}

/** The same for text that goes on in more pieces. Most are dropped whole, since joining megabytes holds up the host. */
function joinedWithoutUnseen(plain: string, more: string[], linesKept: number): string {
  let from = plain.includes('\r\n') ? more.length : 0;
  for (let lines = 0; from > 0 && lines <= linesKept;) lines += (more[--from] ?? '').split('\r\n').length - 1;
  return withoutUnseen(plain + more.slice(from).join(''), linesKept);
}

/** Plain text gathers in `more`, until `shrink` joins it to `text`. */
type Item = { text: string; more: string[]; isPlain: boolean } | (() => void);

/** Output on its way to the screen. It keeps a flood from blocking the host, and from filling its memory. */
export class Backlog {
  private readonly items: Item[] = [];
  private chars = 0;
  private paused = false;
  private frame: NodeJS.Timeout | undefined;
  private draining = false;

  constructor(private readonly parts: BacklogParts) {}

  get isEmpty(): boolean {
    return this.items.length === 0;
  }

  push(text: string): void {
    if (this.isEmpty && text.length < FLOOD_CHARS) return this.parts.draw(text);
    const isPlain = !LASTING.test(text);
    const last = this.items.at(-1);
    if (typeof last === 'object' && last.isPlain && isPlain) last.more.push(text);
    else this.items.push({ text, more: [], isPlain });
    this.chars += text.length;
    if (this.chars > MAX_CHARS) this.shrink();
    this.setPaused(this.chars > MAX_CHARS);
    if (isPlain && !this.paused) this.frame ??= setTimeout(() => this.hurry(), FLOOD_FRAME_MS);
    else this.hurry();
  }

  /** Runs `step` once all that was pushed before it has been drawn. */
  afterDrawn(step: () => void): void {
    if (this.isEmpty) return step();
    this.items.push(step);
    this.hurry();
  }

  /** Gives up on what has not been drawn. */
  discard(): void {
    clearTimeout(this.frame);
    this.frame = undefined;
    this.chars = 0;
    this.setPaused(false);
    for (const item of this.items.splice(0)) if (typeof item === 'function') item();
  }

  private hurry(): void {
    clearTimeout(this.frame);
    this.frame = undefined;
    if (this.draining) return;
    this.draining = true;
    this.shrink();
    // Only this far, or a flood would be chased for ever and drawn in full.
    this.items.push(() => (this.draining = false));
    this.drain();
  }

  private drain(): void {
    for (let until = performance.now() + SLICE_MS, item; this.draining && (item = this.items[0]);) {
      if (performance.now() > until) return void setImmediate(() => this.drain());
      if (typeof item === 'function') {
        this.items.shift();
        item();
        continue;
      }
      const slice = item.text.slice(0, STEP_CHARS);
      item.text = item.text.slice(STEP_CHARS);
      if (!item.text) this.items.shift();
      this.chars -= slice.length;
      this.parts.draw(slice);
    }
    this.setPaused(this.chars > MAX_CHARS);
    // Plain text waits for its frame, unless that came during this drain.
    if (this.items.some((item) => typeof item === 'function' || !item.isPlain || !this.frame) || this.paused)
      setImmediate(() => this.hurry());
  }

  private shrink(): void {
    for (const item of this.items) {
      if (typeof item === 'function' || !item.isPlain) continue;
      const more = item.more.splice(0);
      const kept = joinedWithoutUnseen(item.text, more, this.parts.linesKept());
      this.chars -= more.reduce((sum, { length }) => sum + length, item.text.length) - kept.length;
      item.text = kept;
    }
  }

  private setPaused(paused: boolean): void {
    if (paused !== this.paused) this.parts.setPaused((this.paused = paused));
  }
}
