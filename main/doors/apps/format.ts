/** The name of Gangway's entry among an app's MCP servers. */
export const ENTRY = 'gangway';

export type Table = Record<string, unknown>;

/** Edits the text of a settings file in place, so that comments, order and spacing stay. Each throws a plain Error. */
export interface ConfigFormat {
  /** The key of the table of servers. */
  key: string;
  parse(text: string): Table;
  /** For a text that has no entry. */
  add(text: string, entry: Table): string;
  /** For a text that has one. */
  remove(text: string): string;
}

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function newlineOf(text: string): string {
  return /\r\n|\n|\r/.exec(text)?.[0] ?? '\n';
}
