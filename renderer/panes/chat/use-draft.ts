import { create } from 'zustand';

const useDrafts = create<Record<string, string>>(() => ({}));

/** Unsent text, which outlasts a visit to another thread or pane. */
export function useDraft(key: string): [string, (text: string) => void] {
  return [useDrafts((drafts) => drafts[key] ?? ''), (text) => useDrafts.setState({ [key]: text })];
}
