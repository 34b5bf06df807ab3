import { createReadStream } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { failure, messageOf } from '../../shared/rpc/errors';
import type { Archive } from './archive';
import type { WorkerConfig } from './config/worker-config';
import { OfficeError, type OfficeHttp, type OfficeRequest } from './http';
import type { Assignment, Delivery } from './protocol';

const TASK_ROUTE = '/api/worker-artifacts';
const OLDER_ROUTE = '/api/workspace-upload';
const ATTEMPTS = 3;

function isLasting(error: unknown): boolean {
  return error instanceof OfficeError && error.status < 500 && ![408, 429].includes(error.status);
}

export class Uploads {
  constructor(
    private readonly http: OfficeHttp,
    private readonly config: WorkerConfig,
  ) {}

  async probe(signal: AbortSignal): Promise<void> {
    await this.http.json(this.olderUrl('test.md'), {
      headers: { 'content-type': 'text/markdown; charset=utf-8' },
      body: `# Upload test\n\n${this.config.name} can send files to this office.\n`,
      signal,
    });
  }

  /** Throws if the task names a place where its ZIP could not be sent, which is best learnt before the work. */
  destinationOf({ taskId, artifactUpload }: Assignment): URL {
    const name = `${taskId}.zip`;
    if (!artifactUpload) return this.olderUrl(name);
    const url = this.http.url(artifactUpload.url, { name });
    if (url.pathname === TASK_ROUTE && url.searchParams.get('taskId') === taskId && artifactUpload.token) return url;
    throw failure('bad_upload', `The task's artifactUpload must have a token, and be ${TASK_ROUTE} for this task.`);
  }

  async deliver(task: Assignment, archive: Archive, signal: AbortSignal): Promise<Delivery> {
    const { taskId, artifactUpload, message } = task;
    const url = this.destinationOf(task);
    if (artifactUpload) {
      const headers = { 'content-type': 'application/octet-stream' };
      const { artifactId } = await this.post(url, archive, { headers, token: artifactUpload.token, signal });
      if (typeof artifactId === 'string' && artifactId) return { uploadedArtifactIds: [artifactId] };
      throw failure('upload_failed', 'The office took the ZIP but gave it no artifactId.');
    }

    const name = `${taskId}.zip`;
    const mimeType = 'application/zip';
    const headers = {
      'content-type': mimeType,
      'x-office-task-id': taskId,
      'x-office-message-id': message.messageId ?? '',
    };
    const { uri, relativePath } = await this.post(url, archive, { headers, signal });
    const path = typeof relativePath === 'string' ? relativePath : name;
    const place =
      typeof uri === 'string' ? new URL(uri, url) : this.http.url('/api/workspace-file-asset', { path }).href;
    const parts = [{ kind: 'file', file: { name, mimeType, uri: String(place) } }];
    const metadata = { fileCount: archive.fileCount, size: archive.size };
    return { artifacts: [{ artifactId: `workspace-${taskId}`, name, parts, metadata }] };
  }

  private olderUrl(name: string): URL {
    return this.http.url(OLDER_ROUTE, { workspace: this.config.uploadWorkspace, name });
  }

  /** Trying again is safe: the office uses only the upload that the final update names. */
  private async post(url: URL, { path, size }: Archive, request: OfficeRequest): Promise<Record<string, unknown>> {
    const { uploadTimeoutMs: timeoutMs, reconnectMinMs } = this.config;
    const headers = { ...request.headers, 'content-length': String(size) };
    for (let attempt = 1; ; attempt++) {
      const body = createReadStream(path).on('error', () => {});
      try {
        return await this.http.json(url, { ...request, headers, body, timeoutMs });
      } catch (error) {
        if (attempt === ATTEMPTS || isLasting(error))
          throw failure('upload_failed', `The work was done, but its ZIP could not be uploaded. ${messageOf(error)}`);
      } finally {
        body.destroy();
      }
      await sleep(reconnectMinMs * attempt, undefined, { signal: request.signal });
    }
  }
}
