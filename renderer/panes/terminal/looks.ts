import type { ITerminalOptions, ITheme } from '@xterm/xterm';
import { useSyncExternalStore } from 'react';
import type { Settings } from '../../../shared/model/settings';

const NAMES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];

function theme(basics: ITheme, normal: string, bright: string): ITheme {
  const [plain, vivid] = [normal.split(' '), bright.split(' ')];
  const colours = NAMES.flatMap((name, index) => [
    [name, plain[index]],
    [`bright${name.charAt(0).toUpperCase()}${name.slice(1)}`, vivid[index]],
  ]);
  return { ...basics, cursorAccent: basics.background, ...Object.fromEntries(colours) };
}

const LIGHT = theme(
  { background: '#ffffff', foreground: '#191b20', cursor: '#2f5fdb', selectionBackground: '#2f5fdb38' },
  '#191b20 #b8252b #14703d #8a5200 #2853c4 #8a3fb5 #0b6e7d #c9ccd3',
  '#5b616e #d2353b #1a8549 #a06400 #3a68e0 #a052cf #0f8496 #f4f5f7',
);
const DARK = theme(
  { background: '#101114', foreground: '#dfe1e6', cursor: '#8dadff', selectionBackground: '#8dadff45' },
  '#26282f #f27777 #5fcf8f #efb85a #7c9ff7 #c896f0 #62c7d8 #c9ccd3',
  '#868c99 #ff9c9c #86e3ad #f7d088 #a5beff #dcb6fa #8fdde9 #ffffff',
);

const FONTS = "'JetBrains Mono', ui-monospace, 'SF Mono', 'Cascadia Mono', Menlo, Consolas, monospace";
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

function followSystem(onChange: () => void): () => void {
  systemIsDark.addEventListener('change', onChange);
  return () => systemIsDark.removeEventListener('change', onChange);
}

export function useTheme({ terminalTheme, theme: appTheme }: Settings): ITheme {
  const system = useSyncExternalStore(followSystem, () => (systemIsDark.matches ? 'dark' : 'light'));
  const chosen = terminalTheme === 'app' ? appTheme : terminalTheme;
  return (chosen === 'system' ? system : chosen) === 'dark' ? DARK : LIGHT;
}

export function optionsFor(settings: Settings): ITerminalOptions {
  return {
    fontFamily: settings.terminalFont ? `${JSON.stringify(settings.terminalFont)}, ${FONTS}` : FONTS,
    fontSize: settings.terminalFontSize,
    cursorStyle: settings.terminalCursor,
    cursorBlink: settings.terminalCursorBlinks,
    scrollback: settings.scrollback,
  };
}
