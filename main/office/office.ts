import { homedir } from 'node:os';
import type { WorkerChoice } from '../../shared/model/office';
import { failure, messageOf } from '../../shared/rpc/errors';
import type { Conversations } from '../agent/conversations';
import type { AgentServices } from '../agent/runner';
import type { Configuration } from '../core/configuration';
import { Queue } from '../os/queue';
import type { WorkerConfig } from './config/worker-config';
import type { Worker } from './worker';

export interface OfficeServices extends AgentServices {
  conversations: Conversations;
}

/** The switch. Nothing else of the worker is loaded until it is first used. */
export class Office {
  private readonly turns = new Queue();
  private current: Worker | undefined;
  private resumed = false;
  private closed = false;

  /** `fixed` is the worker that the command line chose. */
  constructor(
    private readonly services: OfficeServices,
    private readonly configuration: Configuration,
    private readonly fixed?: WorkerConfig,
  ) {}

  get worker(): Worker {
    if (!this.current) throw failure('no_worker', 'No worker is set up. Choose its settings file in the Office pane.');
    return this.current;
  }

  start(choice: WorkerChoice | undefined): Promise<void> {
    return this.turns.run(async () => {
      if (this.fixed && choice) throw failure('locked_setting', 'The command line chose this worker.');
      const chosen = choice ?? this.services.events.state.settings.officeWorker;
      const config = this.fixed ?? (await this.read(chosen));
      const worker = await this.load(config);
      // First, so that the switch can try again if the port is taken.
      if (!this.fixed && chosen) this.remember({ ...chosen, on: true, digest: config.manifest.digest });
      await worker.connect();
    });
  }

  /** Its history and the test lab stay. */
  stop(): Promise<void> {
    return this.turns.run(async () => {
      await this.current?.disconnect();
      const saved = this.services.events.state.settings.officeWorker;
      if (!this.fixed && saved) this.remember({ ...saved, on: false });
    });
  }

  /** Once in a run, puts the switch back as it was left. */
  resume(): void {
    const { events } = this.services;
    const saved = events.state.settings.officeWorker;
    if (this.resumed || this.fixed || !saved) return;
    this.resumed = true;
    const restore = async (): Promise<void> => {
      if (this.current) return;
      const config = await this.read(saved);
      // Its files can name programs to run, and may lie where an agent writes.
      if (config.manifest.digest !== saved.digest)
        throw failure('changed', `${saved.file} has changed. Look it over, then switch the worker on under Office.`);
      const worker = await this.load(config);
      if (saved.on) await worker.connect();
    };
    this.turns.run(restore).catch((error: unknown) => {
      if (saved.on && !this.closed) events.report('office', `The office worker did not start. ${messageOf(error)}`);
    });
  }

  close(): Promise<void> {
    this.closed = true;
    return this.turns.run(async () => this.current?.close());
  }

  private async read(choice: WorkerChoice | null): Promise<WorkerConfig> {
    if (!choice) throw failure('no_worker', "Choose the worker's settings file first.");
    const [{ loadManifest }, { readWorkerConfig }, env] = await Promise.all([
      import('./config/manifest'),
      import('./config/worker-config'),
      this.services.environments.forOwner(),
    ]);
    return readWorkerConfig(loadManifest(choice, homedir(), env), choice.runner);
  }

  private async load(config: WorkerConfig): Promise<Worker> {
    const { Worker } = await import('./worker');
    if (this.closed) throw failure('shutting_down', 'Gangway is shutting down.');
    const before = this.current;
    this.current = undefined;
    await before?.close();
    return (this.current = new Worker(config, this.services, this.fixed !== undefined));
  }

  private remember(officeWorker: WorkerChoice & { on: boolean; digest: string }): void {
    this.configuration.prepare({ officeWorker })();
    this.services.events.report('office', null);
  }
}
