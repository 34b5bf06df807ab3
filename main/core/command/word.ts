export interface Word {
  /** With its quotes removed. */
  text: string;
  /** It holds an unquoted `*` or `?`, so bash may put file names in its place. */
  glob: boolean;
}

// Unquoted, these end a word or begin an expansion.
const SPECIAL = ' \t\n|&;()<>$`[';
const ESCAPABLE_IN_QUOTES = '$`"\\';

function expandsBraces(unquoted: string): boolean {
  const open = unquoted.indexOf('{');
  // Before a redirection, `{name}` sets a variable.
  if (open === 0) return unquoted !== '{}';
  return open > 0 && (unquoted.includes(',', open) || unquoted.includes('..', open));
}

/** The word that bash makes of this source. Null unless it is one word whose value does not depend on the shell's state. */
export function readWord(source: string): Word | null {
  let text = '';
  let unquoted = '';
  let quote = '';
  for (let at = 0; at < source.length; at++) {
    const char = source.charAt(at);
    const next = source.charAt(at + 1);
    if (char === quote) quote = '';
    else if (quote === "'") text += char;
    else if (char === '\\') {
      if (next === '' || next === '\n') return null;
      text += quote && !ESCAPABLE_IN_QUOTES.includes(next) ? char + next : next;
      at++;
    } else if (quote) {
      if (char === '`' || (char === '$' && next !== '"')) return null;
      text += char;
    } else if (char === '"' || char === "'") quote = char;
    else {
      if (SPECIAL.includes(char) || (char === '#' && at === 0)) return null;
      if (char === '~' && (at === 0 || text.endsWith('=') || text.endsWith(':'))) return null;
      text += char;
      unquoted += char;
    }
  }
  if (quote || source === '' || expandsBraces(unquoted)) return null;
  return { text, glob: unquoted.includes('*') || unquoted.includes('?') };
}
