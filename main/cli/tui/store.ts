import { create } from 'zustand';
import type { ChatEntry } from '../../../shared/model/chat';
import type { LogRow } from '../../../shared/model/log';
import type { Settings } from '../../../shared/model/settings';
import type { ToolSummary } from '../../../shared/owner/api';
import type { OwnerState } from '../../../shared/owner/state';
import { messageOf } from '../../../shared/rpc/errors';

export const TABS = ['Status', 'Chat', 'Logs', 'Tools', 'Settings', 'Help'] as const;

export type Tab = (typeof TABS)[number];

/** A line being typed. It keeps the keyboard until Enter or Esc, so that its letters never turn into shortcuts. */
export interface Editor {
  label: string;
  /** The text on either side of the cursor. */
  before: string;
  after: string;
  submit(text: string): Promise<unknown>;
}

export interface Screen {
  host: OwnerState;
  /** Quitting ends the host, which is this process's own. */
  ownsHost: boolean;
  /** The choices of first run, until they are saved. */
  draft: Settings | null;
  tab: Tab;
  /** The selected row of the settings form. */
  field: number;
  /** Lines scrolled away from where the view starts, and how far that can go. */
  scroll: number;
  maxScroll: number;
  editor: Editor | null;
  /** The approval that the owner has opened. */
  review: { id: string; armed: boolean } | null;
  flash: { text: string; failed: boolean } | null;
  /** An update that the owner has not dismissed. */
  newVersion: string | null;
  threadId: string | null;
  entries: ChatEntry[];
  log: LogRow[];
  tools: ToolSummary[];
}

/** Filled by `follow` before anything is drawn. */
export const useScreen = create<Screen>()(() => ({}) as Screen);

export const { getState: screen, setState: update } = useScreen;

export function flash(text: string): void {
  update({ flash: { text, failed: false } });
}

export function showFailure(error: unknown): void {
  update({ flash: { text: messageOf(error), failed: true } });
}

export function edit(label: string, text: string, submit: Editor['submit']): void {
  update({ editor: { label, before: text, after: '', submit } });
}
