import { z } from 'zod';
import { plural } from './text';

export const WORKER_RUNNERS = ['builtin', 'claude', 'codex'] as const;

export type WorkerRunner = (typeof WORKER_RUNNERS)[number];

/** Which worker the app's switch runs. */
export const workerChoice = z.object({
  file: z.string().min(1),
  service: z.string().min(1).optional(),
  runner: z.enum(WORKER_RUNNERS),
});

export type WorkerChoice = z.infer<typeof workerChoice>;

/** A worker's settings, less its secrets. */
export interface WorkerSummary {
  name: string;
  description: string;
  runner: WorkerRunner;
  /** Null leaves the choice to the runner. */
  model: string | null;
  officeUrl: string;
  workspace: string;
  tools: string[];
  /** Settings that were given and have no effect. */
  notes: string[];
}

export interface ConnectionStatus {
  state: 'off' | 'connecting' | 'connected' | 'retrying' | 'replaced';
  error: string | null;
}

export interface McpStatus {
  state: 'verified' | 'waiting' | 'connecting' | 'connected' | 'not supplied' | 'error' | 'disconnected';
  tools: number;
  error: string | null;
}

export interface UploadStatus {
  state: 'untested' | 'verified' | 'error';
  error: string | null;
}

export interface QueueStatus {
  active: number;
  queued: number;
  slots: number;
}

export interface OfficeState {
  /** Null until settings have been loaded. */
  worker: WorkerSummary | null;
  /** `gangway worker` chose the worker, so the switch cannot choose another. */
  fixed: boolean;
  /** Where the status endpoints are served, while they are. */
  siteUrl: string | null;
  connection: ConnectionStatus;
  mcp: McpStatus;
  upload: UploadStatus;
  tasks: QueueStatus;
  messages: QueueStatus;
  /** Rises whenever a task or the activity has changed. */
  revision: number;
}

export const NO_OFFICE: OfficeState = {
  worker: null,
  fixed: false,
  siteUrl: null,
  connection: { state: 'off', error: null },
  mcp: { state: 'disconnected', tools: 0, error: null },
  upload: { state: 'untested', error: null },
  tasks: { active: 0, queued: 0, slots: 0 },
  messages: { active: 0, queued: 0, slots: 0 },
  revision: 0,
};

export interface TaskSummary {
  /** The name of its folder: the office's `taskId`, with a suffix if that has been used before. */
  id: string;
  taskId: string;
  source: 'office' | 'lab';
  title: string;
  state: 'queued' | 'working' | 'completed' | 'failed';
  createdAt: number;
  startedAt: number | null;
  finishedAt: number | null;
  error: { code: 'TASK_FAILED' | 'TASK_STOPPED' | 'TASK_INTERRUPTED'; message: string } | null;
  mcp: McpStatus | null;
  archive: { fileCount: number; size: number } | null;
  conversationId: string | null;
}

export interface TaskDetail extends TaskSummary {
  prompt: string;
  /** The final Markdown. */
  result: string | null;
}

export interface TaskFiles {
  files: { path: string; size: number }[];
  /** What is in the folder but is never handed out. */
  withheld: { path: string; reason: string }[];
}

export interface ActivityLine {
  id: number;
  time: number;
  kind: 'office' | 'task' | 'message' | 'model' | 'tool' | 'mcp';
  /** A task's `id`. */
  task: string | null;
  text: string;
  failed: boolean;
}

export function isOnDuty({ connection }: OfficeState): boolean {
  return connection.state !== 'off' && connection.state !== 'replaced';
}

export function isUnfinished({ state }: TaskSummary): boolean {
  return state === 'queued' || state === 'working';
}

/** A failure that somebody asked for, or that was no fault of the task, goes by its own name. */
export function outcomeOf({ state, error }: TaskSummary): TaskSummary['state'] | 'stopped' | 'interrupted' {
  if (error?.code === 'TASK_STOPPED') return 'stopped';
  return error?.code === 'TASK_INTERRUPTED' ? 'interrupted' : state;
}

export function describeQueue({ active, queued, slots }: QueueStatus): string {
  return `${active} of ${slots} running, ${queued} waiting`;
}

export function describeMcp({ state, tools, error }: McpStatus): string {
  return error ? `${state}: ${error}` : `${state}${tools > 0 ? `, ${plural(tools, 'tool')}` : ''}`;
}
