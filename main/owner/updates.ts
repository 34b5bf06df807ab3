import type { UpdateState } from '../../shared/model/update';
import { failure, messageOf } from '../../shared/rpc/errors';
import type { Events } from '../core/events';
import type { Notices } from '../core/notices';

/** How an installed app replaces itself. */
export interface Updater {
  /** Gives the newer version, if there is one. */
  check(): Promise<string | null>;
  /** Installs what `check` found, and restarts the app. */
  install(): Promise<void>;
}

const IDLE: UpdateState = { available: null, installing: false, error: null };

/** Nothing is downloaded until the owner asks, since installing ends whatever agents are doing. */
export class Updates {
  constructor(
    private readonly updater: Updater | undefined,
    private readonly events: Events,
    private readonly notices: Notices,
  ) {
    if (updater) events.set({ update: IDLE });
  }

  async check(): Promise<string | null> {
    const known = this.events.state.update?.available;
    const available = await this.attempt((updater) => updater.check());
    this.change({ available, error: null });
    if (available && available !== known) {
      void this.notices.show('update', {
        title: `Gangway ${available} is available`,
        body: 'Install it from the tray or from Settings.',
        urgency: 'low',
        destination: { pane: 'settings' },
      });
    }
    return available;
  }

  async install(): Promise<void> {
    if (!(await this.check())) throw failure('up_to_date', 'Gangway is up to date.');
    if (this.events.state.update?.installing) throw failure('busy', 'The update is being installed already.');
    this.change({ installing: true });
    await this.attempt((updater) => updater.install()).catch((error: unknown) => {
      this.change({ installing: false });
      throw error;
    });
  }

  private async attempt<Result>(work: (updater: Updater) => Promise<Result>): Promise<Result> {
    if (!this.updater) throw failure('no_updater', 'This host cannot update itself. Stop it, and open the tray app.');
    try {
      return await work(this.updater);
    } catch (cause) {
      // The lines after the first are headers and a stack.
      const error = `Gangway was not updated: ${messageOf(cause).split('\n')[0]}`;
      this.change({ error });
      throw failure('update_failed', error);
    }
  }

  private change(changes: Partial<UpdateState>): void {
    this.events.set({ update: { ...IDLE, ...this.events.state.update, ...changes } });
  }
}
