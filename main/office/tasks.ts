import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskDetail, TaskSummary } from '../../shared/model/office';
import { oneLine } from '../../shared/model/text';
import { failure, messageOf } from '../../shared/rpc/errors';
import { childOf } from '../core/signals';
import type { OfficeTaskStore } from '../store/office-tasks';
import type { Board } from './board';
import type { OfficeServices } from './office';

export type TaskError = NonNullable<TaskSummary['error']>;

export interface Task {
  readonly record: TaskDetail;
  /** Aborted when it ends, however that comes about. */
  readonly signal: AbortSignal;
  update(changes: Partial<TaskDetail>): void;
  /** The first ending holds, and says so. Any later one does nothing. */
  end(error: TaskError | null): boolean;
}

interface NewTask extends Pick<TaskDetail, 'taskId' | 'source' | 'prompt'> {
  title?: string;
  /** Its end interrupts the task. */
  within: AbortSignal;
  /** Called once, at the moment of the ending. */
  onEnd?(error: TaskError | null): void;
}

const INTERRUPTED: TaskError = { code: 'TASK_INTERRUPTED', message: 'The worker ended in the middle of this task.' };

/** Every task of a worker, live or past. This is where each comes to exactly one end. */
export class Tasks {
  private readonly open = new Map<string, Task>();

  constructor(
    private readonly store: OfficeTaskStore,
    private readonly workspace: string,
    private readonly board: Board,
    private readonly services: OfficeServices,
  ) {
    for (const left of store.unfinished())
      store.save({ ...left, state: 'failed', error: INTERRUPTED, finishedAt: Date.now() });
  }

  /** Oldest first. */
  unfinished(): Task[] {
    return [...this.open.values()];
  }

  recent(limit: number): TaskSummary[] {
    return this.store.recent(limit);
  }

  get(id: string): TaskDetail {
    const record = this.store.get(id);
    if (!record) throw failure('not_found', `There is no task ${oneLine(id, 100)}.`);
    return record;
  }

  /** By the office's id, which may have been given out more than once. */
  latest(taskId: string): TaskDetail {
    return this.store.latest(taskId) ?? this.get(taskId);
  }

  stop(id: string, message: string): void {
    this.open.get(id)?.end({ code: 'TASK_STOPPED', message });
  }

  add({ taskId, source, prompt, title = prompt, within, onEnd }: NewTask): Task {
    const { secrets } = this.services;
    const record: TaskDetail = {
      id: this.makeFolder(taskId),
      taskId,
      source,
      title: oneLine(secrets.maskText(title).trim(), 100),
      prompt: secrets.maskText(prompt),
      state: 'queued',
      createdAt: Date.now(),
      startedAt: null,
      finishedAt: null,
      error: null,
      mcp: null,
      archive: null,
      conversationId: null,
      result: null,
    };
    this.store.save(record);
    const life = childOf(within);
    const change = (changes: Partial<TaskDetail>): void => this.save(Object.assign(record, secrets.mask(changes)));
    const task: Task = {
      record,
      signal: life.signal,
      update: (changes) => void (this.open.has(record.id) && change(changes)),
      end: (error) => {
        if (!this.open.delete(record.id)) return false;
        // A connection that worked has ended with the task. One that failed may explain its result.
        const mcp = record.mcp?.tools ? { ...record.mcp, state: 'disconnected' as const } : record.mcp;
        change({ state: error ? 'failed' : 'completed', error, finishedAt: Date.now(), mcp });
        onEnd?.(record.error);
        life.abort(failure('cancelled', 'The task has ended.'));
        this.board.note('task', error?.message ?? 'Completed', { task: record.id, failed: error !== null });
        return true;
      },
    };
    this.open.set(record.id, task);
    life.signal.addEventListener('abort', () => task.end({ ...INTERRUPTED, message: messageOf(life.signal.reason) }));
    this.board.note('task', `Received: ${record.title}`, { task: record.id });
    return task;
  }

  /** Never one that is there already: it would hold another task's files. */
  private makeFolder(taskId: string): string {
    for (let count = 1; ; count++) {
      const id = count === 1 ? taskId : `${taskId}-${count}`;
      if (!this.store.get(id) && mkdirSync(join(this.workspace, id), { recursive: true })) return id;
    }
  }

  /** The office must hear of an ending even if the disk is full. */
  private save(record: TaskDetail): void {
    try {
      this.store.save(record);
      this.services.events.report('office-history', null);
    } catch (error) {
      this.services.events.report('office-history', `The task history cannot be saved: ${messageOf(error)}`);
    }
    this.board.show();
  }
}
