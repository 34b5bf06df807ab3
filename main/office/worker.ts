import { randomUUID } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import type { ConnectionStatus, TaskSummary } from '../../shared/model/office';
import { plural } from '../../shared/model/text';
import { failure, messageOf, RpcError } from '../../shared/rpc/errors';
import { childOf } from '../core/signals';
import { OfficeTaskStore } from '../store/office-tasks';
import { type Archive, packArchive } from './archive';
import { Board } from './board';
import type { AgentConfig } from './config/agent-config';
import { readLabConfig, type WorkerConfig } from './config/worker-config';
import { stayConnected } from './connection';
import { Desk } from './desk';
import { type Errand, Errands } from './errands';
import { Files } from './files';
import { OfficeHttp } from './http';
import { registrationOf, summaryOf } from './identity';
import type { OfficeServices } from './office';
import { WorkQueue } from './queue';
import { serveSite } from './site';
import { type Task, Tasks } from './tasks';
import { Tokens } from './tokens';
import { Uploads } from './upload';

const LAB_SLOTS = 2;
// The longest that an office allows. One that gives up may not say so.
const MAX_TASK_MS = 60 * 60_000;

/** One worker: its parts, and the course that every task takes. */
export class Worker {
  readonly workspace: string;
  readonly board: Board;
  readonly tokens: Tokens;
  readonly tasks: Tasks;
  readonly files: Files;
  readonly http: OfficeHttp;
  readonly uploads: Uploads;
  readonly errands: Errands;
  readonly taskQueue: WorkQueue;
  readonly messageQueue: WorkQueue;
  private readonly labQueue = new WorkQueue(LAB_SLOTS, () => {});
  private readonly store: OfficeTaskStore;
  private readonly life = childOf(new AbortController().signal);
  private readonly work = new Set<Promise<unknown>>();
  private leave: (() => Promise<void>) | undefined;

  constructor(
    readonly config: WorkerConfig,
    readonly services: OfficeServices,
    fixed: boolean,
  ) {
    const { events, secrets } = services;
    mkdirSync(config.workspace, { recursive: true });
    this.workspace = realpathSync.native(config.workspace);
    this.store = new OfficeTaskStore(config.historyFile, config.name);
    this.tokens = new Tokens(secrets);
    this.tokens.hold('WORKER_TOKEN', [config.office.token, config.site.token]);
    this.holdKeys(config.agent);
    const board = (this.board = new Board(events, secrets, { worker: summaryOf(config), fixed }));
    this.tasks = new Tasks(this.store, this.workspace, board, services);
    this.files = new Files(this.tasks, this.workspace, this.tokens);
    this.http = new OfficeHttp(config.office, config.name);
    this.uploads = new Uploads(this.http, config);
    this.errands = new Errands(config.name, board, services);
    this.taskQueue = new WorkQueue(config.taskSlots, (tasks) => board.show({ tasks }));
    this.messageQueue = new WorkQueue(config.messageSlots, (messages) => board.show({ messages }));

    const followPause = (): void => this.taskQueue.hold(events.state.paused);
    followPause();
    const unsubscribe = events.subscribe((event) => {
      if (event.type === 'set' && 'paused' in event.patch) queueMicrotask(followPause);
    });
    this.life.signal.addEventListener('abort', unsubscribe);
  }

  async connect(): Promise<void> {
    const { config, board } = this;
    const site = await serveSite(this).catch((error: unknown) => {
      board.show({ connection: { state: 'off', error: messageOf(error) } });
      throw error;
    });
    const session = childOf(this.life.signal);
    const onStatus = (connection: ConnectionStatus): void => {
      const news = connection.error ?? (connection.state === 'connected' ? `Registered as ${config.name}.` : null);
      if (news && news !== board.state.connection.error)
        board.note('office', news, { failed: connection.error !== null });
      board.show({ connection });
    };
    board.show({ siteUrl: site.url });
    const connected = stayConnected(
      {
        config,
        identity: registrationOf(config, site.url),
        onStatus,
        onLink: (link) => {
          const desk = new Desk(this, link);
          return (message) => desk.receive(message);
        },
      },
      session.signal,
    );
    this.leave = async () => {
      session.abort(failure('interrupted', 'The worker was stopped.'));
      await Promise.all([connected, site.close()]);
      board.show({ siteUrl: null, connection: { state: 'off', error: null } });
    };
  }

  async disconnect(): Promise<void> {
    const { leave } = this;
    this.leave = undefined;
    await leave?.();
  }

  async close(): Promise<void> {
    this.life.abort(failure('interrupted', 'The worker was stopped.'));
    await Promise.allSettled([this.disconnect(), ...this.work]);
    await this.http.close();
    this.store.close();
  }

  /** Closing waits for it. */
  track<Result>(work: Promise<Result>): Promise<Result> {
    this.work.add(work);
    return work.finally(() => this.work.delete(work));
  }

  /** Does `steps` when the task's turn comes, and ends it by how they went. It never rejects. */
  perform(task: Task, queue: WorkQueue, rank: number, steps: () => Promise<unknown>): Promise<void> {
    const timer = setTimeout(
      () => task.end({ code: 'TASK_FAILED', message: 'The task took over an hour.' }),
      MAX_TASK_MS,
    );
    task.signal.addEventListener('abort', () => clearTimeout(timer));
    const work = async (): Promise<void> => {
      task.update({ state: 'working', startedAt: Date.now() });
      await steps();
      task.end(null);
    };
    return this.track(
      queue.run(work, task.signal, rank).catch((error: unknown) => {
        const stopped = error instanceof RpcError && error.reason === 'stopped';
        task.end({ code: stopped ? 'TASK_STOPPED' : 'TASK_FAILED', message: messageOf(error) });
      }),
    );
  }

  /** Has the agent do a task in its folder, and packs what it made. */
  async produce(task: Task, errand: Pick<Errand, 'agent' | 'office' | 'prompt' | 'onMcp'>): Promise<Archive> {
    const { record, signal } = task;
    const { path } = this.files.folderOf(record);
    const onConversation = (conversationId: string): void => task.update({ conversationId });
    const words = await this.errands.run({
      ...errand,
      folder: path,
      taskId: record.id,
      title: record.title,
      signal,
      onConversation,
    });
    const result = words.trim() || 'The task is done.';
    const folder = this.files.folderOf(record);
    await folder.saveOutput(result);
    const archive = await packArchive(folder, signal);
    const { fileCount, size, withheld } = archive;
    const left = withheld.slice(0, 20).map(({ path: name, reason }) => `\n- \`${name}\`: ${reason}`);
    const note =
      withheld.length > 0 ? `\n\nLeft out of the ZIP (${plural(withheld.length, 'item')}):${left.join('')}` : '';
    task.update({ result: result + note, archive: { fileCount, size } });
    signal.throwIfAborted();
    return archive;
  }

  /** A run in the test lab. The office hears nothing of it. */
  test(prompt: string, settings: string): TaskSummary {
    const agent = readLabConfig(this.config, settings);
    this.holdKeys(agent);
    const task = this.tasks.add({
      taskId: `lab-${randomUUID().slice(0, 8)}`,
      source: 'lab',
      prompt,
      within: this.life.signal,
    });
    const office = { http: this.http, projectId: undefined, servers: {} };
    void this.perform(task, this.labQueue, 0, () =>
      this.produce(task, { agent, office, prompt: `A task:\n\n${prompt}` }),
    );
    return task.record;
  }

  private holdKeys({ options, image }: AgentConfig): void {
    this.tokens.hold('API_KEY', [options.apiKey, image.apiKey]);
    this.services.secrets.learn(options.variables ?? {});
  }
}
