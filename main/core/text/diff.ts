import { clip } from '../../../shared/model/text';
import { textOf } from './encoding';

const CONTEXT_LINES = 3;
// Finding the smallest diff takes time that grows with the square of this. Past it, the changed span is shown whole.
const MAX_EDIT_LINES = 400;
const MAX_COMPARED_CHARS = 1_000_000;
const MAX_DIFF_CHARS = 200_000;
const STRIDE = 1024;

/** The length of the start that two texts share. */
export function sharedStart(a: string, b: string): number {
  const most = Math.min(a.length, b.length);
  let count = 0;
  while (count + STRIDE <= most && a.slice(count, count + STRIDE) === b.slice(count, count + STRIDE)) count += STRIDE;
  while (count < most && a[count] === b[count]) count++;
  return count;
}

/** The length of the end that two texts share, after their first `skipped` characters. */
export function sharedEnd(a: string, b: string, skipped: number): number {
  const most = Math.min(a.length, b.length) - skipped;
  const stride = (text: string, from: number): string => text.slice(text.length - from - STRIDE, text.length - from);
  let count = 0;
  while (count + STRIDE <= most && stride(a, count) === stride(b, count)) count += STRIDE;
  while (count < most && a[a.length - 1 - count] === b[b.length - 1 - count]) count++;
  return count;
}

/** The changed span of two texts, with whole lines of context around it, and the number of lines before it. */
function changedSpan(before: string, after: string): { old: string; now: string; skipped: number } {
  let start = sharedStart(before, after);
  let end = before.length - sharedEnd(before, after, start);
  for (let line = 0; line <= CONTEXT_LINES; line++) {
    start = start > 0 ? before.lastIndexOf('\n', start - 1) : -1;
    end = before.indexOf('\n', end) + 1 || before.length;
  }
  start++;
  let skipped = 0;
  for (let at = before.indexOf('\n'); at >= 0 && at < start; at = before.indexOf('\n', at + 1)) skipped++;
  return { old: before.slice(start, end), now: after.slice(start, after.length - (before.length - end)), skipped };
}

function wholeHunk(old: string, now: string, skipped: number): string {
  const lines = (text: string, sign: string): string[] =>
    (text.slice(0, MAX_DIFF_CHARS).match(/[^\n]*\n|[^\n]+/g) ?? []).map((line) => sign + line.replace(/\n$/, ''));
  const [gone, come] = [lines(old, '-'), lines(now, '+')];
  return [`@@ -${skipped + 1},${gone.length} +${skipped + 1},${come.length} @@`, ...gone, ...come].join('\n');
}

/** A unified diff of two versions of a file, in bounded time and size. Null stands for no file. */
export async function diffOf(name: string, before: Buffer | null, after: Buffer | null): Promise<string> {
  const header = `--- ${before ? `a/${name}` : '/dev/null'}\n+++ ${after ? `b/${name}` : '/dev/null'}\n`;
  const [oldText, newText] = [before ? textOf(before) : '', after ? textOf(after) : ''];
  if (oldText === newText) return before && after ? '' : header;
  if (oldText.includes('\0') || newText.includes('\0')) {
    return `${header}Binary file: ${before?.length ?? 0} bytes before, ${after?.length ?? 0} after\n`;
  }
  const { old, now, skipped } = changedSpan(oldText, newText);
  const { structuredPatch } = await import('diff');
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_EDIT_LINES };
  const patch =
    old.length + now.length > MAX_COMPARED_CHARS ? undefined : structuredPatch('', '', old, now, '', '', options);
  const range = (start: number, count: number): string => `${start + skipped - (count === 0 ? 1 : 0)},${count}`;
  const hunks = patch?.hunks.map(({ oldStart, oldLines, newStart, newLines, lines }) =>
    [`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`, ...lines].join('\n'),
  ) ?? [wholeHunk(old, now, skipped)];
  const diff = `${header}${hunks.join('\n')}\n`;
  return diff.length > MAX_DIFF_CHARS ? `${clip(diff, MAX_DIFF_CHARS)}\n[The rest of the diff is left out.]\n` : diff;
}
