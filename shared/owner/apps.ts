import { z } from 'zod';
import { method, none } from './method';

export const APP_IDS = ['claude-desktop', 'claude-code', 'codex', 'cursor', 'vscode'] as const;
export type AppId = (typeof APP_IDS)[number];
export type AppAction = 'add' | 'remove';

export interface AppStatus {
  id: AppId;
  name: string;
  /** Its settings file. */
  path: string;
  /** `outdated`: its entry starts some other Gangway. `not-found`: it has left no settings on this computer. */
  state: 'not-found' | 'available' | 'connected' | 'outdated' | 'revoked' | 'unreadable';
  problem?: string;
}

/** The name under which an app appears as an agent. */
const name = z.string().trim().min(1).max(64);
const change = z.object({ app: z.enum(APP_IDS), action: z.enum(['add', 'remove']) });

export const appsApi = {
  'apps.list': method<AppStatus[]>()(none),
  /** The diff is empty if the file would stay as it is. */
  'apps.preview': method<{ diff: string }>()(change),
  /** Adding also readmits. */
  'apps.apply': method()(change),
  /** Lets an app that was revoked come back, as a new agent. */
  'apps.readmit': method()(z.object({ name })),
  /** For `gangway mcp`: lets one connection to `url` in as that app. */
  'apps.ticket': method<{ url: string; ticket: string }>()(z.object({ name })),
};
