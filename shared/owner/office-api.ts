import { z } from 'zod';
import { type ActivityLine, type TaskDetail, type TaskFiles, type TaskSummary, workerChoice } from '../model/office';
import { method, none } from './method';

const id = z.string();

export const officeApi = {
  /** Without a `choice`, the last worker starts again. Its files are read afresh. */
  'office.start': method()(z.object({ choice: workerChoice.optional() })),
  'office.stop': method()(none),
  /** Newest first. */
  'office.tasks': method<TaskSummary[]>()(z.object({ limit: z.int().min(1).max(5000).default(50) })),
  'office.task': method<TaskDetail & TaskFiles>()(z.object({ id })),
  'office.stopTask': method()(z.object({ id })),
  /** Oldest first, from the line that follows `after`. */
  'office.activity': method<ActivityLine[]>()(z.object({ after: z.int().default(0) })),
  /** One piece of a task's file, or with a null `path` of its ZIP. `next` is the following piece's `offset`. */
  'office.read': method<{ base64: string; next: number | null }>()(
    z.object({ id, path: z.string().nullable(), offset: z.int().min(0).default(0) }),
  ),
  /** Starts a run in the test lab. `settings` is .env text that holds for this run alone, and is not kept. */
  'office.test': method<TaskSummary>()(
    z.object({ prompt: z.string().trim().min(1).max(100_000), settings: z.string().max(100_000).default('') }),
  ),
};
