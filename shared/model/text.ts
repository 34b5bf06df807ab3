// Controls other than tab and line feed, format characters (direction marks, zero widths) and line separators.
const HIDDEN = /(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Spells out the characters with which an agent's text could drive a terminal or pass for something else. */
export function makeVisible(text: string): string {
  return text.replace(HIDDEN, (hidden) => {
    const hex = (hidden.codePointAt(0) ?? 0).toString(16).toUpperCase();
    return `‹U+${hex.padStart(4, '0')}›`;
  });
}

export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  // The cut must not leave half of a surrogate pair.
  return `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

/** For a menu, a title or a table cell. */
export function oneLine(text: string, length: number): string {
  return makeVisible(clip(text, length).replace(/[\t\r\n]+/g, ' '));
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** For a notification's body on Linux, which the daemon reads as markup. */
export function escapeMarkup(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Quotes hold a word together. A backslash is an ordinary character, as in a Windows path. */
export function wordsOf(commandLine: string): string[] {
  const words = commandLine.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}
