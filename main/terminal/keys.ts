// oxlint-disable no-control-regex
import { invalidParam } from '../../shared/rpc/errors';

const CHARACTERS = new Map(Object.entries({ enter: '\r', tab: '\t', escape: '\x1b', backspace: '\x7f', space: ' ' }));
/** Keys that xterm sends as a letter after `ESC [` or `ESC O`. */
const LETTERS = new Map(
  Object.entries({
    up: 'A',
    down: 'B',
    right: 'C',
    left: 'D',
    home: 'H',
    end: 'F',
    f1: 'P',
    f2: 'Q',
    f3: 'R',
    f4: 'S',
  }),
);
/** Keys that it sends as `ESC [`, a number and `~`. */
// prettier-ignore
const NUMBERS = new Map(Object.entries({
  insert: 2, delete: 3, 'page-up': 5, 'page-down': 6, f5: 15, f6: 17, f7: 18, f8: 19, f9: 20, f10: 21, f11: 23, f12: 24,
}));

export const KEY_NAMES =
  'enter, tab, escape, backspace, delete, up, down, left, right, home, end, page-up, page-down, f1 to f12, ' +
  'or ctrl-, alt- or shift- with a key';

function withControl(character: string): string | undefined {
  if (character === ' ') return '\0';
  if (character === '\x7f') return '\b';
  return /^[@-_a-z]$/.test(character) ? String.fromCharCode(character.charCodeAt(0) & 31) : undefined;
}

/** The bytes that a named key sends. A program such as vim asks for other ones for the arrows. */
export function keySequence(name: string, applicationArrows = false): string {
  const [, prefix = '', given = ''] = /^((?:(?:ctrl|alt|shift)[-+])*)(.*)$/is.exec(name.trim()) ?? [];
  const key = given.toLowerCase();
  const [shift, alt, ctrl] = [/shift/i.test(prefix), /alt/i.test(prefix), /ctrl/i.test(prefix)];
  const modifier = 1 + Number(shift) + 2 * Number(alt) + 4 * Number(ctrl);
  const letter = LETTERS.get(key);
  if (letter && modifier > 1) return `\x1b[1;${modifier}${letter}`;
  if (letter) return `\x1b${applicationArrows || key.startsWith('f') ? 'O' : '['}${letter}`;
  if (NUMBERS.has(key)) return `\x1b[${NUMBERS.get(key)}${modifier > 1 ? `;${modifier}` : ''}~`;
  if (key === 'tab' && shift) return '\x1b[Z';
  const character =
    CHARACTERS.get(key) ?? ([...given].length === 1 ? (shift ? given.toUpperCase() : given) : undefined);
  const sequence = character && ctrl ? withControl(character) : character;
  if (sequence === undefined) throw invalidParam('key', `must be one of ${KEY_NAMES}`);
  return alt ? `\x1b${sequence}` : sequence;
}

export const [PASTE_START, PASTE_END] = ['\x1b[200~', '\x1b[201~'];

/** How often these keys press Enter. A line break in a paste is only text. */
export function linesEntered(keys: string): number {
  const [before = '', ...pastes] = keys.split(PASTE_START);
  const typed = before + pastes.map((paste) => paste.split(PASTE_END)[1] ?? '').join('');
  return typed.match(/[\r\n]/g)?.length ?? 0;
}

const MAX_LINE_BYTES = process.platform === 'linux' ? 4095 : 1023;

/** For a program that reads whole lines, as `cat` does. The system silently drops the rest of a longer one. */
export function checkLineLengths(text: string): void {
  if (text.split(/[\r\n]/).some((line) => Buffer.byteLength(line) > MAX_LINE_BYTES))
    throw invalidParam('text', `this program takes lines of up to ${MAX_LINE_BYTES} bytes. Give it a file instead`);
}

// Device attributes, cursor position, status, mode, window and keyboard reports; focus changes; colour and setting reports.
const AUTOMATIC =
  /\x1b\[(?:[?>=][\d;]*c|\??\d+;\d+(?:;\d+)?R|\??[\d;]+n|\??[\d;]+\$y|[\d;]+t|\?\d+u|[IO])|\x1b[\]P][^\x07\x1b]*(?:\x07|\x1b\\)/g;

/** A viewer's terminal answers a program's questions by itself. The host's screen has already done that. */
export function withoutAutomaticReplies(input: string): string {
  return input.replace(AUTOMATIC, '');
}
