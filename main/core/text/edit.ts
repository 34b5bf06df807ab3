import { failure } from '../../../shared/rpc/errors';
import { sharedEnd, sharedStart } from './diff';
import { decode, encode, formOf, isDecodable } from './encoding';

export interface Edit {
  oldText: string;
  newText: string;
  replaceAll?: boolean | null;
}

/** A file as a string from which every byte comes back as it was, decodable or not. */
interface View {
  text: string;
  /** Spells an agent's text the way `text` does. */
  spell(given: string): string;
  bytesOf(text: string): Buffer;
}

function viewOf(bytes: Buffer, encoding: 'utf8' | 'latin1' | undefined): View {
  const form = formOf(bytes);
  const body = bytes.subarray(form.bom.length);
  if (form.encoding !== 'utf8') {
    const oddByte = body.subarray(body.length & ~1);
    return {
      text: decode(body, form),
      spell: (given) => given,
      bytesOf: (text) => Buffer.concat([form.bom, encode(text, form), oddByte]),
    };
  }
  return {
    text: body.toString('latin1'),
    spell(given) {
      if (!/\P{ASCII}/u.test(given)) return given;
      if (encoding === 'utf8' || (!encoding && isDecodable(body, form))) return Buffer.from(given).toString('latin1');
      if (encoding === 'latin1' && !/[\u0100-\uFFFF]/.test(given)) return given;
      const problem = encoding
        ? 'The edit has characters that Latin-1 cannot hold.'
        : 'The file is not valid UTF-8, so it is unclear how to store characters outside ASCII. Keep the edit to ASCII, or pass encoding: "latin1" or "utf8".';
      throw failure('undecodable', `${problem} Nothing was changed.`);
    },
    bytesOf: (text) => Buffer.concat([form.bom, Buffer.from(text, 'latin1')]),
  };
}

/** Turns rising positions in the text with `\r\n` folded to `\n` into positions in the text itself. */
function unfolder(text: string): (position: number) => number {
  let folded = 0;
  let next = text.indexOf('\r\n');
  return (position) => {
    for (; next >= 0 && next < position + folded; next = text.indexOf('\r\n', next + 2)) folded++;
    return position + folded;
  };
}

/** Gives the ending of the line at each rising position, or of the last line that has one. */
function endingFinder(text: string): (position: number) => string | undefined {
  const last = text.lastIndexOf('\n');
  if (last < 0) return () => (text.includes('\r') ? '\r' : undefined);
  let at = -1;
  return (position) => {
    if (at < position) at = position > last ? last : text.indexOf('\n', position);
    return text[at - 1] === '\r' ? '\r\n' : '\n';
  };
}

function positionsOf(text: string, sought: string, step: number): number[] {
  const positions: number[] = [];
  for (let at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + step)) positions.push(at);
  return positions;
}

function applyOne(text: string, { oldText, newText, replaceAll }: Edit, which: string): [string, number] {
  const lineBreak = text.includes('\n') ? /\r\n/g : /\r\n?/g;
  const fold = (part: string): string => part.replace(lineBreak, '\n');
  // Text copied from a CRLF line may end between the two characters.
  const whole = (part: string): string => (oldText.endsWith('\r') ? part.replace(/\r$/, '') : part);
  const [old, now] = [fold(whole(oldText) || oldText), fold(whole(newText))];
  const positions = positionsOf(fold(text), old, replaceAll ? old.length : 1);
  if (positions.length === 0) {
    const advice = 'It must match exactly, spaces included. Read the file again.';
    throw failure('no_match', `${which} is not in the file. ${advice} Nothing was changed.`);
  }
  if (positions.length > 1 && !replaceAll) {
    const advice = 'Add some of the text around it, or set replaceAll.';
    throw failure('ambiguous_match', `${which} occurs ${positions.length} times. ${advice} Nothing was changed.`);
  }

  // What the two texts share is only there to find the place, and keeps its own line endings.
  const lead = sharedStart(old, now);
  const trail = sharedEnd(old, now, lead);
  const inserted = now.slice(lead, now.length - trail);
  if (text.length + positions.length * (now.length - old.length) > MAX_EDIT_BYTES) throw tooLargeToEdit();
  const [unfold, endingAt] = [unfolder(text), endingFinder(text)];
  const pieces: string[] = [];
  let done = 0;
  for (const position of positions) {
    const start = unfold(position + lead);
    const ending = inserted.includes('\n') ? (endingAt(start) ?? /\r?\n/.exec(newText)?.[0]) : undefined;
    pieces.push(text.slice(done, start), ending ? inserted.replaceAll('\n', ending) : inserted);
    done = unfold(position + old.length - trail);
  }
  return [pieces.join('') + text.slice(done), positions.length];
}

export const MAX_EDIT_BYTES = 64 * 1024 * 1024;

export function tooLargeToEdit(): Error {
  return failure('too_large', 'fs.edit works on files of up to 64 MiB. Use a command such as sed.');
}

/** Applies edits in order, or throws. Line endings need not match, and every byte outside an edit stays. */
export function applyEdits(
  bytes: Buffer,
  edits: Edit[],
  encoding?: 'utf8' | 'latin1',
): { bytes: Buffer; replacements: number } {
  const view = viewOf(bytes, encoding);
  let { text } = view;
  let replacements = 0;
  for (const [index, { oldText, newText, replaceAll }] of edits.entries()) {
    const edit = { oldText: view.spell(oldText), newText: view.spell(newText), replaceAll };
    const [edited, count] = applyOne(text, edit, `edits[${index}].oldText`);
    text = edited;
    replacements += count;
  }
  return { bytes: view.bytesOf(text), replacements };
}
