import { MODE_NAMES } from '../../../shared/model/mode';
import type { Settings } from '../../../shared/model/settings';
import { makeVisible } from '../../../shared/model/text';
import { parsePort } from '../flags';

/** A row of the settings form, which first run and the Settings tab share. It is either typed or stepped through. */
export type Field = { label: string; show(settings: Settings): string } & (
  { parse(text: string): Partial<Settings> } | { next(settings: Settings): Partial<Settings> }
);

function choices(options: [name: string, chosen: boolean][]): string {
  return options.map(([name, chosen]) => `(${chosen ? '•' : ' '}) ${name}`).join('  ');
}

const CODE_LENGTHS = [4, 6, 8] as const;

export const FIELDS: Field[] = [
  { label: 'Port', show: ({ port }) => String(port), parse: (text) => ({ port: parsePort(text) }) },
  {
    label: 'Reachable from',
    show: ({ lan }) =>
      choices([
        ['This computer', !lan],
        ['The local network', lan],
      ]),
    next: ({ lan }) => ({ lan: !lan }),
  },
  {
    label: 'Commands',
    show: ({ allowShell }) => `[${allowShell ? 'x' : ' '}] Allow shell.exec, as far as the mode does`,
    next: ({ allowShell }) => ({ allowShell: !allowShell }),
  },
  {
    label: 'Changes to files',
    show: ({ allowWrite }) => `[${allowWrite ? 'x' : ' '}] Allow fs.write, as far as the mode does`,
    next: ({ allowWrite }) => ({ allowWrite: !allowWrite }),
  },
  {
    label: 'Mode',
    show: ({ defaultMode }) =>
      choices((['auto', 'read-only'] as const).map((mode) => [MODE_NAMES[mode], mode === defaultMode])),
    next: ({ defaultMode }) => ({ defaultMode: defaultMode === 'auto' ? 'read-only' : 'auto' }),
  },
  {
    label: 'Code length',
    show: ({ codeLength }) => choices(CODE_LENGTHS.map((length) => [`${length} digits`, length === codeLength])),
    next: ({ codeLength }) => ({ codeLength: CODE_LENGTHS[CODE_LENGTHS.indexOf(codeLength) + 1] ?? CODE_LENGTHS[0] }),
  },
  {
    label: 'Workspace',
    show: ({ workspace }) => makeVisible(workspace ?? ''),
    // A folder dragged into a terminal arrives in quotes.
    parse: (text) => ({ workspace: text.trim().replace(/^(['"])(.*)\1$/, '$2') }),
  },
  {
    label: 'Tunnel',
    show: ({ tunnel }) => `[${tunnel ? 'x' : ' '}] Let in agents from the internet`,
    next: ({ tunnel }) => ({ tunnel: !tunnel }),
  },
];
