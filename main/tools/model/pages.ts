import { failure } from '../../../shared/rpc/errors';

/** Codex cuts the middle out of anything past 12,000 characters. */
export const PAGE_CHARS = 10_000;
/** The most that Claude Code hands to its model intact. */
export const MAX_PAGE_CHARS = 39_000;
// Room for the two full streams of one command.
const MAX_KEPT_CHARS = 9 * 1024 * 1024;

/** The nearest position at or before `position` that splits no character. */
function boundary(text: string, position: number): number {
  return (text.charCodeAt(position) & 0xfc00) === 0xdc00 ? position - 1 : position;
}

/** Where a page that may run to `limit` ends: after a whole line, unless that would waste half of it. */
function pageEnd(text: string, start: number, limit: number): number {
  if (limit >= text.length) return text.length;
  const afterLine = text.lastIndexOf('\n', limit - 1) + 1;
  return afterLine > (start + limit) / 2 ? afterLine : boundary(text, limit);
}

/** Keeps the newest results that were too long to show, so that the rest can be read without running anything again. */
export class Pages {
  private readonly kept = new Map<string, string>();
  private keptChars = 0;
  // Not from 1, so that an id from before a restart finds nothing rather than another result.
  private lastId = Math.floor(Math.random() * 1e6);

  /** The start and the end, since a command's verdict comes last. */
  bound(text: string, chars = PAGE_CHARS): string {
    if (text.length <= chars) return text;
    const headEnd = pageEnd(text, 0, Math.floor(chars / 2));
    const earliest = text.length - Math.floor(chars / 2);
    const lineStart = text.indexOf('\n', earliest) + 1;
    const tailStart = lineStart > 0 && lineStart - earliest < chars / 4 ? lineStart : boundary(text, earliest);
    const note = `[${tailStart - headEnd} characters left out. Read them with ${howToRead(this.keep(text), headEnd)}]`;
    return `${text.slice(0, headEnd)}\n${note}\n${text.slice(tailStart)}`;
  }

  page(id: string, offset: number, chars = PAGE_CHARS): string {
    const text = this.kept.get(id);
    if (text === undefined) throw failure('not_found', 'That result is no longer kept. Only the newest ones are.');
    const start = boundary(text, Math.min(offset, text.length));
    const end = pageEnd(text, start, start + chars);
    const note = end < text.length ? `[${text.length - end} characters more: ${howToRead(id, end)}]` : '[End]';
    return `${text.slice(start, end)}\n${note}`;
  }

  private keep(text: string): string {
    this.keptChars += text.length;
    for (const [id, old] of this.kept) {
      if (this.keptChars <= MAX_KEPT_CHARS) break;
      this.kept.delete(id);
      this.keptChars -= old.length;
    }
    const id = `r${++this.lastId}`;
    this.kept.set(id, text);
    return id;
  }
}

function howToRead(id: string, offset: number): string {
  return `result_page ${JSON.stringify({ id, offset })}`;
}
