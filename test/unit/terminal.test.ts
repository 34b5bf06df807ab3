import { setImmediate as nextTurn } from 'node:timers/promises';
import * as fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { Backlog } from '../../main/terminal/backlog';
import { Keyboard } from '../../main/terminal/keyboard';
import { keySequence } from '../../main/terminal/keys';
import { MarkReader } from '../../main/terminal/marks';
import { asksForPassword } from '../../main/terminal/password-question';
import { Screen } from '../../main/terminal/screen';
import { Seeker } from '../../main/terminal/seeker';
import { judge } from '../../main/terminal/watch';
import { underPolicy } from '../../main/tools/model/policy';

afterEach(() => vi.useRealTimers());

function cut(text, places) {
  const ends = [...places.map((place) => place % (text.length + 1)).sort((a, b) => a - b), text.length];
  return ends.map((end, index) => text.slice(ends[index - 1] ?? 0, end));
}

const cuts = fc.array(fc.nat(), { maxLength: 12 });
const NONCE = 'feedfacefeedface';
const mark = (number, code, nonce = NONCE) => `\x1b]7717;${nonce};${number};prompt;${code}\x07`;
const noise = fc.constantFrom(
  'text',
  '\r\n',
  '\x1b',
  '\x07',
  '\x1b[1;3',
  'm',
  '\x1b]0;title',
  '\x1b]7717;',
  '\x1bP',
  '\x1b\\',
  'é',
  mark(99, 0, 'f'.repeat(16)),
);

test('only marks with the nonce and a rising number count, however the output is cut', async () => {
  const part = fc.oneof(noise, fc.record({ number: fc.integer({ min: 1, max: 9 }), code: fc.nat(255) }));
  await fc.assert(
    fc.property(fc.array(part, { maxLength: 20 }), cuts, (parts, places) => {
      const stream = parts.map((each) => (typeof each === 'string' ? each : mark(each.number, each.code))).join('');
      const reader = new MarkReader(NONCE);
      const pieces = cut(`${stream}\x07`, places).flatMap((chunk) => reader.read(chunk));
      let highest = 0;
      const fresh = parts.filter(({ number }) => number > highest && (highest = number));
      expect(pieces.filter(({ kind }) => kind).map(({ exitCode }) => exitCode)).toEqual(fresh.map(({ code }) => code));
      expect(pieces.filter(({ kind }) => !kind).join('')).toBe(`${parts.filter(({ number }) => !number).join('')}\x07`);
    }),
    { numRuns: 500 },
  );
});

test('a match is found through colours, however the output is cut', async () => {
  await fc.assert(
    fc.property(cuts, (places) => {
      const [reader, seeker] = [new MarkReader(NONCE), new Seeker(['absent', 'ready in'])];
      const pieces = cut('\x1b]0;ready in\x07not re\r\n\x1b[32mrea\x1b[0mdy \x1b[1min 5', places).flatMap((chunk) =>
        reader.read(chunk),
      );
      const at = pieces.findIndex((piece) => seeker.feed(piece));
      expect(pieces.slice(0, at + 1).join('')).toContain('\x1b[1min');
    }),
  );
});

test('skipping the middle of a flood leaves the same screen and scrollback', async () => {
  const flood = fc
    .record({ lines: fc.integer({ min: 1, max: 1500 }), width: fc.nat(45) })
    .map(({ lines, width }) =>
      Array.from({ length: lines }, (_, line) => `${line}${'漢x\t'.repeat(width).slice(0, width)}\r\n`).join(''),
    );
  const setting = fc.constantFrom(
    '\x1b[31m',
    '\x1b[H',
    '\x1b[2;4r\x1b[3H',
    '\x1b[?1049h',
    '\x1b[?1049l',
    '\x1b[?7l',
    '\x0e',
    'partial',
    '\x1b[2J',
  );
  await fc.assert(
    fc.property(fc.array(fc.oneof(flood, setting), { maxLength: 6 }), async (chunks) => {
      const [whole, skipping] = [0, 1].map(() => new Screen({ cols: 20, rows: 5 }, 10, () => {}));
      const backlog = new Backlog({ draw: (text) => skipping.write(text), linesKept: () => 20, setPaused() {} });
      for (const chunk of chunks) {
        whole.write(chunk);
        backlog.push(chunk);
      }
      await new Promise((resolve) => backlog.afterDrawn(resolve));
      expect(skipping.serialize()).toBe(whole.serialize());
    }),
    { numRuns: 60 },
  );
});

test('output that cannot be skipped holds the program up until it is drawn', async () => {
  const pauses = [];
  vi.useFakeTimers({ toFake: ['performance'] });
  const draw = () => vi.advanceTimersByTime(1);
  const backlog = new Backlog({ draw, linesKept: () => 20, setPaused: (paused) => pauses.push(paused) });
  for (let count = 0; count < 6; count++) backlog.push('\x1b[1mbold'.repeat(128 * 1024));
  expect(pauses).toEqual([true]);
  while (!backlog.isEmpty) await nextTurn();
  expect(pauses.at(-1)).toBe(false);
});

test('a backlog that is given up while it holds the program up comes to rest', () => {
  vi.useFakeTimers();
  const pauses = [];
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => clock.mock.calls.length);
  const backlog = new Backlog({ draw() {}, linesKept: () => 20, setPaused: (paused) => pauses.push(paused) });
  backlog.push('\x1b[1mbold'.repeat(768 * 1024));
  backlog.discard();
  vi.runAllTimers();
  expect(pauses).toEqual([true, false]);
});

test('plain text is drawn even if its frame comes while earlier output is being drawn', async () => {
  vi.useFakeTimers({ toFake: ['performance', 'setTimeout', 'clearTimeout'] });
  const end = Promise.withResolvers();
  const draw = (text) => (text.includes('bold') ? vi.advanceTimersByTime(10) : end.resolve(text));
  const backlog = new Backlog({ draw, linesKept: () => 20, setPaused() {} });
  backlog.push('\x1b[1mbold'.repeat(128 * 1024));
  backlog.push('the end\r\n');
  expect(await end.promise).toBe('the end\r\n');
});

test('input is typed in order, once, never while the owner has the keyboard, and never after it is dropped', async () => {
  const step = fc.oneof(fc.constantFrom('submit', 'touch', 'held', 'agent', 'cancel'), fc.nat(4000));
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
      vi.useFakeTimers();
      const keyboard = new Keyboard({ leaseMs: () => 3000, changed() {}, isBlocked: () => false, isBusy: () => true });
      const [sent, typed, dropped] = [[], [], []];
      for (const action of steps) {
        const text = String(sent.length);
        const type = () => typed.push(keyboard.holder === 'agent' && text);
        if (action === 'submit') sent.push(text);
        if (action === 'submit') keyboard.submit({ text, type, dropped: () => dropped.push(text) });
        else if (action === 'touch') keyboard.touch();
        else if (action === 'cancel') keyboard.drop(keyboard.queue[0]?.id, '');
        else if (typeof action === 'number') vi.advanceTimersByTime(action);
        else keyboard.give(action);
      }
      keyboard.give('agent');
      vi.runAllTimers();
      expect(typed).toEqual(sent.filter((text) => !dropped.includes(text)));
    }),
  );
});

test.each([
  ['enter', '\r'],
  ['Ctrl+C', '\x03'],
  ['alt-b', '\x1bb'],
  ['ctrl-alt-h', '\x1b\b'],
  ['ctrl-left', '\x1b[1;5D'],
  ['up', '\x1b[A'],
  ['f1', '\x1bOP'],
  ['f12', '\x1b[24~'],
  ['shift-tab', '\x1b[Z'],
  ['alt--', '\x1b-'],
])('the key %s', (name, sequence) => expect(keySequence(name)).toBe(sequence));

test.each(['', 'ctrl-', 'ctrl-1', 'f13', 'constructor'])('%j is no key', (name) =>
  expect(() => keySequence(name)).toThrow('must be one of'),
);

test.each([
  [{ reading: 'unknown', echo: false, byLine: true }, 50, false, 'password'],
  [{ reading: 'no', echo: false, byLine: true }, 9000, true, undefined],
  [{ reading: 'unknown', echo: false, byLine: false }, 500, false, 'maybe'],
  [{ reading: 'unknown', echo: true, byLine: true }, 9000, false, undefined],
  [{ reading: 'unknown' }, 2000, true, 'maybe'],
])('where the system tells little: %j after %i ms', (state, ms, midLine, kind) =>
  expect(judge(state, { ms, midLine, answered: true })).toBe(kind),
);

test.each([
  ["me@far's password: ", true],
  ['(me@far) Password:', true],
  ['[sudo] salasana henkilölle me: ', true],
  ["Enter passphrase for key '/home/me/.ssh/id_ed25519': ", true],
  ['Enter passphrase (empty for no passphrase): ', true],
  ['Mot de passe : ••', true],
  ['? Your PIN › ****', true],
  ['输入密码：', true],
  ['Password length: ', false],
  ['Change the password (y/n): ', false],
  ['me@far:~/password$ ', false],
  ['Spin: ', false],
])('whether %j asks for a password', (line, asks) => expect(asksForPassword(line)).toBe(asks));

test('the tool policy changes what models are offered and told', () => {
  const tools = ['shell_exec', 'job_start', 'terminal_open'].map((name) => ({ name, description: '' }));
  expect(underPolicy(tools, { terminalPolicy: 'one-shot-first' })[2].description).toContain('only for a program');
  expect(underPolicy(tools, { terminalPolicy: 'terminal-only', steerRepl: true })).toEqual([
    { name: 'terminal_open', description: expect.stringMatching(/Every command.*REPL/) },
  ]);
});
