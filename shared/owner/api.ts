import { z } from 'zod';
import { APPROVAL_ANSWERS } from '../model/approval';
import type { ChatEntry } from '../model/chat';
import { DECISIONS, type LogDetail, type LogRow } from '../model/log';
import { MODES } from '../model/mode';
import type { PairingState } from '../model/server';
import { settingsSchema } from '../model/settings';
import { accessApi } from './access';
import { conversationApi } from './conversations';
import { appsApi } from './apps';
import { method, none } from './method';
import { officeApi } from './office-api';
import { permissionsApi } from './permissions-api';
import { remoteApi } from './remote-api';
import type { OwnerState } from './state';
import { terminalApi } from './terminal-api';
import { undoApi } from './undo-api';
import { updateApi } from './update-api';

export interface ToolSummary {
  name: string;
  description: string;
}

export interface HostInfo {
  version: string;
  serverId: string;
  pid: number;
  startedAt: number;
  dataFolder: string;
  runtime: string;
}

const agentId = z.string();
const typed = z.string().max(100_000);
const logFilter = z.object({
  agentId: agentId.optional(),
  decision: z.enum(DECISIONS).optional(),
  search: z.string().max(500).optional(),
});
/** Pages run from newest to oldest; `before` is the last id of the page before. */
const page = { before: z.int().optional(), limit: z.int().min(1).max(5000).default(200) };

/** Everything that the owner can ask of the host. None of it is served on the agents' port. */
export const ownerApi = {
  'host.state': method<OwnerState>()(none),
  'host.info': method<HostInfo>()(none),
  'host.tools': method<ToolSummary[]>()(none),
  'host.quit': method()(none),
  ...accessApi,
  ...appsApi,
  ...undoApi,
  ...remoteApi,
  ...terminalApi,
  ...updateApi,
  ...permissionsApi,
  ...conversationApi,
  ...officeApi,

  'server.start': method()(none),
  'server.stop': method()(none),
  'pairing.regenerate': method<PairingState>()(none),
  /** All or nothing. Choosing a `workspace` ends first run. */
  'settings.update': method()(settingsSchema.partial()),

  'agents.pause': method()(z.object({ paused: z.boolean() })),
  /** `minutes` bounds Full access. */
  'agents.setMode': method()(
    z.object({ agentId, mode: z.enum(MODES), minutes: z.number().positive().max(1440).default(60) }),
  ),
  'agents.setFolders': method()(
    z.object({ agentId, workspace: z.string().min(1).nullable(), folders: z.array(z.string().min(1)).max(100) }),
  ),
  'agents.revoke': method()(z.object({ agentId })),
  'approvals.answer': method()(
    z.object({ id: z.string(), answer: z.enum(APPROVAL_ANSWERS), message: typed.optional() }),
  ),

  'chat.history': method<ChatEntry[]>()(z.object({ threadId: z.string(), ...page })),
  'chat.send': method()(z.object({ threadId: z.string(), text: typed.min(1) })),
  /** An empty response accepts the question's default. */
  'chat.answer': method()(z.object({ entryId: z.int(), response: typed })),
  'chat.markRead': method()(z.object({ threadId: z.string() })),

  'log.query': method<LogRow[]>()(logFilter.extend(page)),
  'log.detail': method<LogDetail>()(z.object({ id: z.int() })),
  /** One page of JSON lines; `next` is the following page's `before`. */
  'log.export': method<{ lines: string; next: number | null }>()(logFilter.extend(page)),
};

type Api = typeof ownerApi;

export type OwnerMethod = keyof Api;
export type OwnerParams<Name extends OwnerMethod> = z.input<Api[Name]['params']>;
export type ParsedOwnerParams<Name extends OwnerMethod> = z.output<Api[Name]['params']>;
export type OwnerResult<Name extends OwnerMethod> = ReturnType<NonNullable<Api[Name]['result']>>;
