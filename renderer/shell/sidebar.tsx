import './sidebar.css';
import { type ReactNode, useEffect } from 'react';
import { type Pane, PANES } from '../../shared/model/notice';
import { useHost } from '../store/host';
import { navigate, useNavigation } from '../store/navigation';
import logo from '../ui/logo.svg';
import { Count } from '../ui/status';
import { PANE_ENTRIES } from './panes';

const IS_MAC = navigator.userAgent.includes('Mac');

export function Sidebar(): ReactNode {
  useEffect(() => {
    // Captured, so that it works from inside a terminal too.
    window.addEventListener('keydown', switchPane, { capture: true });
    return () => window.removeEventListener('keydown', switchPane, { capture: true });
  }, []);

  return (
    <nav className="sidebar" aria-label="Panes">
      <div className="sidebar-brand cluster">
        <img src={logo} alt="" width={22} height={22} />
        Gangway
      </div>
      {PANES.map((pane, index) => (
        <PaneButton key={pane} pane={pane} digit={index + 1} />
      ))}
    </nav>
  );
}

function PaneButton({ pane, digit }: { pane: Pane; digit: number }): ReactNode {
  const { title, icon: Icon, badge } = PANE_ENTRIES[pane];
  const current = useNavigation((navigation) => navigation.pane === pane);
  const count = useHost((state) => badge?.count(state) ?? 0);
  return (
    <button
      type="button"
      className="sidebar-item"
      aria-current={current ? 'page' : undefined}
      aria-keyshortcuts={`${IS_MAC ? 'Meta' : 'Control'}+${digit}`}
      data-shortcut={count === 0 ? `${IS_MAC ? '⌘' : 'Ctrl '}${digit}` : undefined}
      onClick={() => navigate({ pane })}
    >
      <Icon />
      <span className="grow">{title}</span>
      {badge && <Count count={count} meaning={badge.meaning} />}
    </button>
  );
}

function switchPane(event: KeyboardEvent): void {
  // AltGr arrives as Ctrl+Alt. The key's position counts, since some layouts need Shift for digits.
  if (!(IS_MAC ? event.metaKey : event.ctrlKey) || event.altKey || event.shiftKey) return;
  const pane = PANES.find((_, index) => event.code === `Digit${index + 1}`);
  if (!pane) return;
  event.preventDefault();
  event.stopPropagation();
  navigate({ pane });
}
