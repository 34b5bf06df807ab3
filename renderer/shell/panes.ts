import {
  Building2,
  House,
  type LucideIcon,
  MessagesSquare,
  ScrollText,
  Settings,
  ShieldCheck,
  SquareTerminal,
} from 'lucide-react';
import { type ComponentType, lazy } from 'react';
import type { Pane } from '../../shared/model/notice';
import type { OwnerState } from '../../shared/owner/state';
import { ChatPane } from '../panes/chat/chat-pane';
import { HomePane } from '../panes/home/home-pane';
import { LogPane } from '../panes/log/log-pane';
import { PermissionsPane } from '../panes/permissions/permissions-pane';
import { SettingsPane } from '../panes/settings/settings-pane';

interface PaneEntry {
  title: string;
  icon: LucideIcon;
  Component: ComponentType;
  /** The number beside its name. */
  badge?: { count(state: OwnerState): number; meaning: string };
}

const OfficePane = lazy(async () => ({ default: (await import('../panes/office/office-pane')).OfficePane }));
const TerminalPane = lazy(async () => ({ default: (await import('../panes/terminal/terminal-pane')).TerminalPane }));

/** A question that has been seen still needs the owner. */
function chatCount({ threads, questions }: OwnerState): number {
  return Object.values(threads).reduce(
    (sum, { id, unread }) => sum + Math.max(unread, questions.filter(({ threadId }) => threadId === id).length),
    0,
  );
}

/** Their order, and so their shortcuts, come from `PANES`. */
export const PANE_ENTRIES: Record<Pane, PaneEntry> = {
  home: { title: 'Home', icon: House, Component: HomePane },
  chat: { title: 'Chat', icon: MessagesSquare, Component: ChatPane, badge: { count: chatCount, meaning: 'unread' } },
  terminal: {
    title: 'Terminal',
    icon: SquareTerminal,
    Component: TerminalPane,
    badge: {
      count: ({ terminals }) => Object.values(terminals).filter(({ phase }) => phase === 'password').length,
      meaning: 'waiting for a password',
    },
  },
  permissions: {
    title: 'Permissions',
    icon: ShieldCheck,
    Component: PermissionsPane,
    badge: { count: ({ approvals }) => approvals.length, meaning: 'waiting' },
  },
  log: { title: 'Log', icon: ScrollText, Component: LogPane },
  office: { title: 'Office', icon: Building2, Component: OfficePane },
  settings: { title: 'Settings', icon: Settings, Component: SettingsPane },
};
