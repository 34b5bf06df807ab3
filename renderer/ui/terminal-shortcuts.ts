import type { Settings } from '../../shared/model/settings';
import { TERMINAL_ACTIONS, type TerminalAction } from '../../shared/model/terminal-settings';

// Ctrl with a letter belongs to the program in the terminal.
const LEAD = navigator.userAgent.includes('Mac') ? 'Meta' : 'Ctrl+Shift';

export const TERMINAL_SHORTCUTS: Record<TerminalAction, { title: string; usual: string }> = {
  copy: { title: 'Copy', usual: `${LEAD}+C` },
  paste: { title: 'Paste', usual: `${LEAD}+V` },
  find: { title: 'Find', usual: `${LEAD}+F` },
  newTab: { title: 'New terminal', usual: 'Ctrl+Shift+Backquote' },
  nextTab: { title: 'Next tab', usual: 'Ctrl+Shift+BracketRight' },
  leave: { title: 'Move focus out of the terminal', usual: 'Shift+Escape' },
};

type Chord = Pick<KeyboardEvent, 'ctrlKey' | 'altKey' | 'shiftKey' | 'metaKey' | 'code'>;

/** By the key's place and not its letter, so that it holds in every keyboard layout. */
export function shortcutOf({ ctrlKey, altKey, shiftKey, metaKey, code }: Chord): string {
  const held = [ctrlKey && 'Ctrl', altKey && 'Alt', shiftKey && 'Shift', metaKey && 'Meta'];
  return [...held, code.replace(/^(Key|Digit)/, '')].filter(Boolean).join('+');
}

export function actionOf(chord: Chord, chosen: Settings['terminalShortcuts']): TerminalAction | undefined {
  const pressed = shortcutOf(chord);
  return TERMINAL_ACTIONS.find((action) => (chosen[action] ?? TERMINAL_SHORTCUTS[action].usual) === pressed);
}

export function showShortcut(shortcut: string): string {
  return shortcut
    .replace('Backquote', '`')
    .replace('BracketRight', ']')
    .replace('BracketLeft', '[')
    .replace('Meta', '⌘');
}
