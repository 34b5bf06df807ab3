import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { TaskDetail, TaskSummary } from '../../shared/model/office';
import { Database } from './database';

const MIGRATIONS = [
  `
  CREATE TABLE office_tasks (
    number INTEGER PRIMARY KEY,
    worker TEXT NOT NULL,
    id TEXT NOT NULL,
    task_id TEXT NOT NULL,
    unfinished INTEGER NOT NULL,
    summary TEXT NOT NULL,
    prompt TEXT NOT NULL,
    result TEXT,
    UNIQUE (worker, id)
  ) STRICT;
  CREATE INDEX office_tasks_by_task ON office_tasks (worker, task_id);
  `,
];

interface Row {
  summary: string;
  prompt: string;
  result: string | null;
}

/** One worker's history. It has a file of its own, which the workers of one manifest may share. */
export class OfficeTaskStore {
  private readonly database: Database;

  constructor(
    path: string,
    private readonly worker: string,
  ) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.database = new Database(path, MIGRATIONS);
  }

  save({ prompt, result, ...summary }: TaskDetail): void {
    const sql = `INSERT INTO office_tasks (worker, id, task_id, unfinished, summary, prompt, result)
      VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
      SET unfinished = excluded.unfinished, summary = excluded.summary, result = excluded.result`;
    const { id, taskId, finishedAt } = summary;
    this.database.run(sql, this.worker, id, taskId, +(finishedAt === null), JSON.stringify(summary), prompt, result);
  }

  get(id: string): TaskDetail | undefined {
    return this.details('id = ?', id)[0];
  }

  /** The office may give out one task more than once. */
  latest(taskId: string): TaskDetail | undefined {
    return this.details('task_id = ? ORDER BY number DESC LIMIT 1', taskId)[0];
  }

  unfinished(): TaskDetail[] {
    return this.details('unfinished');
  }

  /** Newest first. */
  recent(limit: number, offset = 0): TaskSummary[] {
    const sql = 'SELECT summary FROM office_tasks WHERE worker = ? ORDER BY number DESC LIMIT ? OFFSET ?';
    return this.database.all<Row>(sql, this.worker, limit, offset).map(({ summary }) => JSON.parse(summary));
  }

  close(): void {
    this.database.close();
  }

  private details(condition: string, ...values: string[]): TaskDetail[] {
    const sql = `SELECT summary, prompt, result FROM office_tasks WHERE worker = ? AND ${condition}`;
    const rows = this.database.all<Row>(sql, this.worker, ...values);
    return rows.map(({ summary, prompt, result }) => ({ ...(JSON.parse(summary) as TaskSummary), prompt, result }));
  }
}
