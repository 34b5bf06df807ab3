import { parse, stringify, TomlError } from 'smol-toml';
import { type ConfigFormat, ENTRY, isTable, newlineOf, type Table } from './format';

const KEY = 'mcp_servers';

function parseTable(text: string): Table {
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const what = error.message.split('\n', 1)[0]?.replace('Invalid TOML document: ', '');
    throw new Error(`it is not valid TOML (line ${error.line}: ${what})`, { cause: error });
  }
}

/** Whether a line heads one of Gangway's tables. Undefined if it heads none at all. */
function headsOurs(line: string): boolean | undefined {
  if (!/^\s*\[/.test(line)) return undefined;
  try {
    const servers = parse(line)[KEY];
    return isTable(servers) && ENTRY in servers;
  } catch {
    return undefined;
  }
}

export const tomlFormat: ConfigFormat = {
  key: KEY,
  parse: parseTable,
  add(text, entry) {
    const newline = newlineOf(text);
    const gap = text === '' ? '' : text.endsWith('\n') ? newline : newline + newline;
    return text + gap + `${stringify({ [KEY]: { [ENTRY]: entry } }).trim()}\n`.replaceAll('\n', newline);
  },
  remove(text) {
    const kept: string[] = [];
    let inOurs = false;
    for (const line of text.split(/(?<=\n)/)) {
      const heading = headsOurs(line);
      if (heading && kept.at(-1)?.trim() === '') kept.pop();
      inOurs = heading ?? inOurs;
      if (!inOurs || /^\s*(#|$)/.test(line)) kept.push(line);
    }
    return kept.join('');
  },
};
