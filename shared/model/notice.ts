export const PANES = ['home', 'chat', 'terminal', 'permissions', 'log', 'office', 'settings'] as const;

export type Pane = (typeof PANES)[number];

/** A place in the window. `id` is a thread in Chat, an agent in Permissions, a terminal in Terminal. */
export interface Destination {
  pane: Pane;
  id?: string;
}

export const URGENCIES = ['low', 'normal', 'critical'] as const;

/** Something worth a native notification. Its text may come from an agent. */
export interface Notice {
  title: string;
  body: string;
  urgency: (typeof URGENCIES)[number];
  /** Where a click leads. */
  destination: Destination;
}
