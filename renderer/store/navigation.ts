import { create } from 'zustand';
import type { Destination, Pane } from '../../shared/model/notice';

interface Navigation {
  pane: Pane;
  /** The thread, agent or terminal last chosen in each pane. */
  selected: Partial<Record<Pane, string>>;
}

export const useNavigation = create<Navigation>(() => ({ pane: 'home', selected: {} }));

export function navigate({ pane, id }: Destination): void {
  useNavigation.setState(({ selected }) => ({ pane, selected: id ? { ...selected, [pane]: id } : selected }));
}

/** Chooses within a pane, without going there. */
export function select({ pane, id }: Destination): void {
  useNavigation.setState(({ selected }) => ({ selected: { ...selected, [pane]: id } }));
}

export function clearSelection(pane: Pane): void {
  useNavigation.setState(({ selected }) => ({ selected: { ...selected, [pane]: undefined } }));
}
