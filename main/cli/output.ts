import { styleText } from 'node:util';
import { makeVisible } from '../../shared/model/text';

export type Style = 'bold' | 'dim' | 'green' | 'yellow' | 'red' | 'cyan';

export function print(...lines: string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`);
}

export function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

/** Names on the left, values lined up on the right. A row with an empty name continues the one above. */
export function table(rows: [name: string, value: string][]): string[] {
  const width = Math.max(...rows.map(([name]) => name.length));
  return rows.map(([name, value]) => `${paint('dim', name.padEnd(width))}  ${value}`);
}

/** An agent's text, behind a bar so that no line of it can pass for one of Gangway's. */
export function quoted(text: string): string[] {
  return makeVisible(text.replaceAll('\r\n', '\n'))
    .split('\n')
    .map((line) => `  ${paint('dim', '│')} ${line}`);
}
