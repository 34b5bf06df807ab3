/** The channels between the tray app's main process and its preload script. */
export const Channel = {
  /** The owner wire, in both directions. */
  owner: 'gangway:owner',
  /** Calls of `DesktopApi`, by name. */
  desktop: 'gangway:desktop',
  /** From the window: it now listens. To the window: a destination. */
  navigate: 'gangway:navigate',
} as const;
