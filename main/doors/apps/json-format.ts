import { findNodeAtLocation, type Node, parse, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { type ConfigFormat, ENTRY, isTable, newlineOf, type Table } from './format';

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };
// Between two tokens of a text that has parsed there are only blanks and comments.
const UP_TO_COMMA = /(?:\s|\/\/[^\r\n]*(?![^\r\n])|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/y;

function parseTable(text: string): Table {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, LENIENT);
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split('\n').length;
    const what = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    throw new Error(`it is not valid JSON (line ${line}: ${what.toLowerCase()})`);
  }
  if (value !== undefined && !isTable(value)) throw new Error('it does not hold a JSON object');
  return value ?? {};
}

function commaAfter(text: string, { offset, length }: Node): number | undefined {
  UP_TO_COMMA.lastIndex = offset + length;
  return UP_TO_COMMA.test(text) ? UP_TO_COMMA.lastIndex - 1 : undefined;
}

function without(text: string, start: number, end: number): string {
  return text.slice(0, start) + text.slice(end);
}

/** As the first property, where nothing else has to move or gain a comma. */
function insert(text: string, object: Node, depth: number, name: string, value: unknown): string {
  const newline = newlineOf(text);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = newline + unit.repeat(depth);
  const property = `"${name}": ${JSON.stringify(value, null, unit)}`.replaceAll('\n', outer + unit);
  const opened = object.offset + 1;
  const at = opened + (/^[ \t]*\/\/[^\r\n]*/.exec(text.slice(opened))?.[0].length ?? 0);
  const closing = object.children?.length ? ',' : text[at] === '}' ? outer : '';
  return text.slice(0, at) + outer + unit + property + closing + text.slice(at);
}

function removeProperty(text: string, property: Node): string {
  const siblings = property.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const comma = commaAfter(text, property);
  const end = property.offset + property.length;
  const rest = comma === undefined ? text : without(text, comma, comma + 1);
  const before = rest.slice(0, property.offset).trimEnd();
  // A comment on the line above must keep its line break, or it would swallow what follows.
  const joins =
    !/\/\/[^\r\n]*$/.test(before.slice(before.lastIndexOf('\n') + 1)) || /^[ \t]*[\r\n]/.test(rest.slice(end));
  const removed = without(rest, joins ? before.length : property.offset, end);
  const earlierComma = comma === undefined && previous ? commaAfter(text, previous) : undefined;
  return earlierComma === undefined ? removed : without(removed, earlierComma, earlierComma + 1);
}

/** JSON with comments. The library's own `modify` would reformat the lines around an edit, and drop comments beside it. */
export function jsonFormat(key: string): ConfigFormat {
  const find = (text: string, ...path: string[]): Node | undefined => {
    const root = parseTree(text, [], LENIENT);
    return root && findNodeAtLocation(root, path);
  };
  const add = (text: string, entry: Table): string => {
    const [root, servers] = [find(text), find(text, key)];
    const newline = newlineOf(text);
    if (!root) return add(`${text.trim() && text + newline}{}${newline}`, entry);
    return servers ? insert(text, servers, 1, ENTRY, entry) : insert(text, root, 0, key, { [ENTRY]: entry });
  };
  return {
    key,
    parse: parseTable,
    add,
    remove(text) {
      const property = find(text, key, ENTRY)?.parent;
      return property ? removeProperty(text, property) : text;
    },
  };
}
