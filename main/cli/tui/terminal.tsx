import { emitKeypressEvents, type Interface, type Key } from 'node:readline';
import { render } from 'ink';
import type { ComponentType, ReactNode } from 'react';
import { App } from './app';

const { stdin, stdout } = process;

// The alternate screen, and marks around pasted text.
const ENTER = '\u001B[?1049h\u001B[H\u001B[?2004h';
const LEAVE = '\u001B[?2004l\u001B[?1049l\u001B[?25h';
const CLEAR = '\u001B[2J\u001B[H';
const ERASE_SCROLLBACK = '\u001B[3J';
// Long enough for the rest of an arrow key to arrive, and short enough that Esc feels instant.
const ESCAPE_MS = 50;

/** When the window shrinks, ink would also erase the scrollback, which is the user's. */
const output = new Proxy(stdout, {
  get(target, name) {
    if (name === 'write')
      return (text: string, done?: () => void) => target.write(text.replace(ERASE_SCROLLBACK, ''), done);
    const value: unknown = Reflect.get(target, name);
    return typeof value === 'function' ? value.bind(target) : value;
  },
});

/**
 * Takes over the terminal until `until` settles, and gives it back as it was, even after a crash.
 * Keys come from readline, because ink hands over fast typing as one lump.
 */
export async function showScreen(
  onKey: (key: Key) => void,
  until: Promise<unknown>,
  View: ComponentType<{ columns: number; rows: number }> = App,
): Promise<void> {
  const frame = (): ReactNode => <View columns={stdout.columns || 80} rows={stdout.rows || 24} />;
  const onKeypress = (_: unknown, key: Key): void => onKey(key);
  const restore = (): void => void stdout.write(LEAVE);

  process.once('exit', restore);
  stdout.write(ENTER);
  emitKeypressEvents(stdin, { escapeCodeTimeout: ESCAPE_MS } as unknown as Interface);
  stdin.on('error', () => {});
  stdin.setRawMode(true).on('keypress', onKeypress);
  const ink = render(frame(), { stdout: output, exitOnCtrlC: false });
  const onResize = (): void => {
    ink.clear();
    stdout.write(CLEAR);
    ink.rerender(frame());
  };
  stdout.on('resize', onResize);
  try {
    await Promise.race([until, ink.waitUntilExit()]);
  } finally {
    stdout.off('resize', onResize);
    ink.unmount();
    stdin.off('keypress', onKeypress).setRawMode(false).pause();
    process.off('exit', restore);
    restore();
  }
}
