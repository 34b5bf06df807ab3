import type { Agent } from '../model/agent';
import type { Approval } from '../model/approval';
import type { ChatEntry, QuestionBody, Thread } from '../model/chat';
import type { Conversation } from '../model/conversation';
import type { McpServerSummary } from '../model/mcp';
import type { Mode } from '../model/mode';
import type { Device, PhoneState, TunnelState } from '../model/remote';
import type { OfficeState } from '../model/office';
import type { SavedRule } from '../model/rule';
import type { PairingState, SandboxState, ServerState } from '../model/server';
import type { Settings } from '../model/settings';
import type { JobInfo, TerminalInfo } from '../model/terminal';
import type { UpdateState } from '../model/update';
import type { Watch } from '../model/watch';

/** Everything live that the window, the tray and the command line show. History is fetched by the page. */
export interface OwnerState {
  server: ServerState;
  /** The origin at which agents elsewhere reach this host. */
  publicUrl: string | null;
  tunnel: TunnelState;
  phone: PhoneState;
  devices: Device[];
  update: UpdateState | null;
  pairing: PairingState;
  paused: boolean;
  workspace: string;
  /** The owner has yet to choose a workspace. */
  firstRun: boolean;
  sandbox: SandboxState;
  /** The settings in force: the stored ones under this run's flags. */
  settings: Settings;
  /** Settings that a flag has fixed for this run. */
  lockedSettings: (keyof Settings)[];
  /** The mode of an agent that the owner has given none. */
  defaultMode: Mode;
  /** Faults that need the owner, by topic. Each says what to do. */
  problems: Record<string, string>;
  agents: Record<string, Agent>;
  threads: Record<string, Thread>;
  conversations: Record<string, Conversation>;
  /** What the agents that run inside Gangway may do without asking. */
  ownRules: SavedRule[];
  watches: Watch[];
  mcpServers: McpServerSummary[];
  terminals: Record<string, TerminalInfo>;
  jobs: Record<string, JobInfo>;
  office: OfficeState;
  approvals: Approval[];
  questions: ChatEntry<QuestionBody>[];
  /** Rises whenever the log has changed. */
  logRevision: number;
}

export type OwnerEvent =
  | { type: 'set'; patch: Partial<OwnerState> }
  | { type: 'problem'; topic: string; message: string | null }
  | { type: 'agent'; agent: Agent }
  | { type: 'agent-removed'; id: string }
  | { type: 'terminal'; terminal: TerminalInfo }
  | { type: 'terminal-removed'; id: string }
  | { type: 'job'; job: JobInfo }
  | { type: 'job-removed'; id: string }
  | { type: 'thread'; thread: Thread }
  | { type: 'conversation'; conversation: Conversation }
  /** A new entry, or a new version of one. */
  | { type: 'chat'; entry: ChatEntry };

export function reduce(state: OwnerState, event: OwnerEvent): OwnerState {
  switch (event.type) {
    case 'set':
      return { ...state, ...event.patch };
    case 'problem': {
      const others = without(state.problems, event.topic);
      return { ...state, problems: event.message === null ? others : { ...others, [event.topic]: event.message } };
    }
    case 'agent':
      return { ...state, agents: { ...state.agents, [event.agent.id]: event.agent } };
    case 'agent-removed':
      return { ...state, agents: without(state.agents, event.id) };
    case 'terminal':
      return { ...state, terminals: { ...state.terminals, [event.terminal.id]: event.terminal } };
    case 'terminal-removed':
      return { ...state, terminals: without(state.terminals, event.id) };
    case 'job':
      return { ...state, jobs: { ...state.jobs, [event.job.id]: event.job } };
    case 'job-removed':
      return { ...state, jobs: without(state.jobs, event.id) };
    case 'thread':
      return { ...state, threads: { ...state.threads, [event.thread.id]: event.thread } };
    case 'conversation':
      return { ...state, conversations: { ...state.conversations, [event.conversation.id]: event.conversation } };
    case 'chat': {
      const { entry } = event;
      if (entry.body.kind !== 'question') return state;
      const others = state.questions.filter(({ id }) => id !== entry.id);
      const waiting = entry.body.status === 'waiting';
      return { ...state, questions: waiting ? [...others, { ...entry, body: entry.body }] : others };
    }
  }
}

function without<Value>(record: Record<string, Value>, key: string): Record<string, Value> {
  const { [key]: _removed, ...rest } = record;
  return rest;
}
