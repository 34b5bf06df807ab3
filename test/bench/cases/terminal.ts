import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import pty from 'node-pty';
import { OVER_MCP, overMcp, overRpc, target } from './calls';

/** tmux says nothing when a command ends, so its screen is read until the text shows. */
async function inTmux({ run }, command, wanted, pauseMs) {
  run('send-keys', command, 'Enter');
  for (;;) {
    const screen = run('capture-pane', '-p');
    if (screen.includes(wanted)) return screen;
    if (pauseMs) await delay(pauseMs);
  }
}

export async function terminalCases(sides, { theirs }) {
  const ours = { ...sides, oa: undefined };
  const ids = new Map();
  for (const side of [sides.ws, sides.app].filter(Boolean)) ids.set(side, (await side.call('terminal.open')).id);
  for (const side of [sides.stdio, sides.http])
    ids.set(side, /\[id: (\S+)\]/.exec(await side.tool('terminal_open', {}))[1]);
  const [, pid] = /PID (\d+)/.exec(
    await sides.dc.tool('start_process', { command: "PS1='$ ' exec bash --norc -i 2>&1", timeout_ms: 2000 }),
  );

  // Each command prints a number that is in no earlier one, and not in what is typed.
  let count = 1_000_000;
  const entrant = (lead, send) => ({
    run: () => send(`${lead}echo $((${count++} + 1))`, `\n${count}\n`),
    read: (screen) => screen.includes(String(count)) && (!lead || screen.includes('the last line')),
  });
  const gangway = (lead) => ({
    ...overRpc(ours, (side) =>
      entrant(lead, async (text) => (await side.call('terminal.send', { id: ids.get(side), text })).screen),
    ),
    ...overMcp(sides, (side) => entrant(lead, (text) => side.tool('terminal_send', { id: ids.get(side), text }))),
  });
  const cat = 'cat data/50m.txt; ';
  const barePty = () =>
    new Promise((resolve) => pty.spawn('cat', [join(theirs, 'data/50m.txt')], { encoding: null }).onExit(resolve));

  return [
    {
      name: 'Terminal: send a command, get the screen',
      targets: [target(3, ['tmux']), OVER_MCP],
      expected: true,
      entrants: {
        ...gangway(''),
        tmux: entrant('', (text, wanted) => inTmux(sides.tmux, text, wanted)),
        dc: entrant('', (input) => sides.dc.tool('interact_with_process', { pid: Number(pid), input })),
      },
    },
    {
      name: 'Terminal: `cat` 50 MB',
      targets: [target(1.5, ['tmux'])],
      rounds: 3,
      expected: true,
      entrants: {
        ws: gangway(cat).ws,
        app: gangway(cat).app,
        tmux: entrant(cat, (text, wanted) => inTmux(sides.tmux, text, wanted, 25)),
        everyFloor: { run: barePty, read: ({ exitCode }) => exitCode === 0 },
      },
    },
  ];
}
