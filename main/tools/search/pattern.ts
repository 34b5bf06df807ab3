import { type AST, RegExpParser } from '@eslint-community/regexpp';
import { invalidParam, messageOf } from '../../../shared/rpc/errors';

export interface RipgrepPattern {
  source: string;
  /** It looks around or refers back, which only the slower engine can do. */
  needsPcre: boolean;
  /** It names the carriage return, which is otherwise part of the line's end. */
  seesReturns: boolean;
}

// JavaScript's meanings. ripgrep's own \d and \w take in every script.
const SETS = {
  digit: '0-9',
  word: '0-9A-Za-z_',
  space: String.raw`\t\x0B\f \xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}`,
};
const ANYTHING = String.raw`\x00-\x{10FFFF}`;
const NOTHING = String.raw`\x{10FFFF}{9}`;

const isSurrogate = (code: number): boolean => code >= 0xd800 && code <= 0xdfff;
const hex = (code: number): string => String.raw`\x{${code.toString(16)}}`;

function parse(source: string): AST.Pattern {
  const parser = new RegExpParser();
  try {
    // The stricter syntax comes first, since it knows \p{L} and takes an emoji for one character.
    return parser.parsePattern(source, 0, source.length, { unicode: true });
  } catch {
    try {
      return parser.parsePattern(source, 0, source.length, { unicode: false });
    } catch (error) {
      throw invalidParam('pattern', messageOf(error));
    }
  }
}

/** Spells a JavaScript regular expression so that ripgrep finds the same lines with it. */
export function translate(source: string): RipgrepPattern {
  const pattern = parse(source);
  const groups: AST.CapturingGroup[] = [];
  let needsPcre = false;
  const survey = (alternatives: AST.Alternative[]): void => {
    for (let element of alternatives.flatMap(({ elements }) => elements)) {
      if (element.type === 'Quantifier') element = element.element;
      if (element.type === 'CapturingGroup') groups.push(element);
      if (element.type === 'Backreference' || (element.type === 'Assertion' && 'alternatives' in element)) {
        needsPcre = true;
      }
      if ('alternatives' in element) survey(element.alternatives);
    }
  };
  survey(pattern.alternatives);

  const seesReturns = /\\r|\r/.test(source.replaceAll('\\\\', ''));
  // PCRE2 is shown the end of the line too, which must not count as a character.
  const inLine = (set: string): string => (needsPcre ? `(?:(?![${seesReturns ? '' : '\\r'}\\n])${set})` : set);
  const either = (alternatives: AST.Alternative[]): string => alternatives.map(sequence).join('|');

  function sequence({ elements }: AST.Alternative): string {
    const halves = (run: string): string => [...run].map((one) => character(one.codePointAt(0) ?? 0)).join('');
    let spelled = '';
    let run = '';
    for (const node of elements) {
      if (node.type === 'Character') run += String.fromCodePoint(node.value);
      else [spelled, run] = [spelled + halves(run) + element(node), ''];
    }
    return spelled + halves(run);
  }

  function element(node: AST.Element): string {
    switch (node.type) {
      case 'Character':
        return character(node.value);
      case 'CharacterSet':
        // The second choice is a byte that is not UTF-8, as in a Latin-1 file.
        if (node.kind === 'any') return needsPcre ? inLine('.') : String.raw`(?:.|(?-u:[\x80-\xFF]))`;
        return inLine(`[${member(node)}]`);
      case 'CharacterClass':
        return inLine(characterClass(node));
      case 'CapturingGroup':
        return `(${either(node.alternatives)})`;
      case 'Group':
        return `(?${node.modifiers?.raw ?? ''}:${either(node.alternatives)})`;
      case 'Quantifier':
        if (node.min === 0 && node.element.raw === '\\n') return '';
        return `(?:${element(node.element)}){${node.min},${node.max === Infinity ? '' : node.max}}${node.greedy ? '' : '?'}`;
      case 'Backreference':
        // In JavaScript a group that took no part matches the empty text.
        return [node.resolved]
          .flat()
          .map((group) => groups.indexOf(group) + 1)
          .map((number) => String.raw`(?(${number})\g{${number}})`)
          .join('');
      case 'Assertion':
        return assertion(node);
      default:
        throw invalidParam('pattern', `${node.raw} is not supported`);
    }
  }

  function assertion(node: AST.Assertion): string {
    if ('alternatives' in node) {
      return `(?${node.kind === 'lookbehind' ? '<' : ''}${node.negate ? '!' : '='}${either(node.alternatives)})`;
    }
    if (node.kind !== 'word') return node.raw;
    if (!needsPcre) return `(?-u:${node.raw})`;
    const word = `[${SETS.word}]`;
    return node.negate ? `(?(?<=${word})(?=${word})|(?!${word}))` : `(?(?<=${word})(?!${word})|(?=${word}))`;
  }

  const whole = either(pattern.alternatives) || '^';
  return { source: needsPcre ? String.raw`(?:${whole})(?!(?<=\n)\z)` : whole, needsPcre, seesReturns };
}

function character(code: number): string {
  if (code === 0x0a) {
    throw invalidParam('pattern', 'is matched against one line at a time, so it cannot hold a line break');
  }
  if (isSurrogate(code)) return NOTHING;
  return /[a-z\d]/i.test(String.fromCodePoint(code)) && code < 0x80 ? String.fromCodePoint(code) : hex(code);
}

function characterClass({ elements, negate }: AST.CharacterClass): string {
  const members = elements.map(member).join('');
  if (!members) return negate ? `[${ANYTHING}]` : NOTHING;
  return `[${negate ? '^' : ''}${members}]`;
}

function member(node: AST.CharacterClassElement): string {
  if (node.type === 'Character') return isSurrogate(node.value) ? String.raw`\x{10000}-\x{10FFFF}` : hex(node.value);
  if (node.type === 'CharacterClassRange') {
    const [min, max] = [node.min.value, node.max.value];
    return `${hex(isSurrogate(min) ? 0x10000 : min)}-${hex(isSurrogate(min) || isSurrogate(max) ? 0x10ffff : max)}`;
  }
  if (node.type !== 'CharacterSet') throw invalidParam('pattern', `${node.raw} is not supported`);
  if (node.kind === 'property') {
    const name = node.key === 'General_Category' || node.key === 'gc' ? node.value : node.raw.slice(3, -1);
    return `\\${node.negate ? 'P' : 'p'}{${name}}`;
  }
  if (!node.negate) return SETS[node.kind];
  if (node.kind === 'space') return String.raw`\S`;
  return node.kind === 'digit' ? String.raw`\x00-\x2F\x3A-\x{10FFFF}` : NOT_WORD;
}

// Two letters beyond ASCII fold to "s" and "k", and would let those in when case is ignored.
const NOT_WORD = String.raw`\x00-\x2F\x3A-\x40\x5B-\x5E\x60\x7B-\x{17E}\x{180}-\x{2129}\x{212B}-\x{10FFFF}`;
