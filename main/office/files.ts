import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { TaskDetail, TaskFiles } from '../../shared/model/office';
import { failure } from '../../shared/rpc/errors';
import { withFile } from '../os/open-file';
import { archivePath } from './archive';
import { TaskFolder } from './task-folder';
import type { Tasks } from './tasks';
import type { Tokens } from './tokens';

const PIECE_BYTES = 4 * 1024 * 1024;

/** Hands out tasks' files. A null `path` stands for the task's ZIP. */
export class Files {
  constructor(
    private readonly tasks: Tasks,
    private readonly workspace: string,
    private readonly tokens: Tokens,
  ) {}

  folderOf({ id }: TaskDetail): TaskFolder {
    return new TaskFolder(join(this.workspace, id), this.tokens.values);
  }

  async describe(id: string): Promise<TaskDetail & TaskFiles> {
    const task = this.tasks.get(id);
    const folder = this.folderOf(task);
    const listing = await folder.list();
    // Screening reads every file, which is too much to do at each step of a task.
    return { ...task, ...(task.finishedAt === null ? listing : await folder.screen(listing)) };
  }

  async stream(task: TaskDetail, path: string | null): Promise<Readable> {
    const folder = this.folderOf(task);
    if (path !== null) return folder.stream((await folder.find(path)).path);
    return createReadStream(this.zipOf(task));
  }

  async readPiece(id: string, path: string | null, offset: number): Promise<{ base64: string; next: number | null }> {
    const task = this.tasks.get(id);
    const folder = this.folderOf(task);
    const file = path === null ? this.zipOf(task) : join(folder.path, (await folder.find(path)).path);
    const bytes = await withFile(file, (opened) => opened.read(offset, offset + PIECE_BYTES));
    return { base64: bytes.toString('base64'), next: bytes.length < PIECE_BYTES ? null : offset + PIECE_BYTES };
  }

  private zipOf(task: TaskDetail): string {
    if (!task.archive) throw failure('not_found', 'This task has no ZIP. One is made when its work is done.');
    return archivePath(this.folderOf(task));
  }
}
