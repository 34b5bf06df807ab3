import type { Notice } from '../../shared/model/notice';
import { clip, makeVisible, oneLine } from '../../shared/model/text';
import { messageOf } from '../../shared/rpc/errors';

/** Shows native notifications: Electron's in the tray app, node-notifier's when headless. */
export interface Notifier {
  backend: string;
  /** Rejects with the reason if nothing could be shown. */
  show(notice: Notice): Promise<void>;
}

export interface Delivery {
  shown: boolean;
  backend: string | null;
  error: string | null;
}

// More than anyone reads, and few enough that an agent in a loop cannot bury the desktop.
const MAX_PER_MINUTE = 20;

export class Notices {
  private readonly counts = new Map<string, number>();
  private minuteStart = 0;

  constructor(private readonly notifier: Notifier | undefined) {}

  /** Never rejects. Each `source` has its own allowance. */
  async show(source: string, notice: Notice): Promise<Delivery> {
    if (!this.notifier) return { shown: false, backend: null, error: 'This host shows no notifications.' };
    const { backend } = this.notifier;
    try {
      this.spendAllowance(source);
      await this.notifier.show({
        ...notice,
        title: oneLine(notice.title, 120),
        body: makeVisible(clip(notice.body, 500)),
      });
      return { shown: true, backend, error: null };
    } catch (error) {
      return { shown: false, backend, error: messageOf(error) };
    }
  }

  private spendAllowance(source: string): void {
    if (Date.now() - this.minuteStart > 60_000) {
      this.counts.clear();
      this.minuteStart = Date.now();
    }
    const count = (this.counts.get(source) ?? 0) + 1;
    this.counts.set(source, count);
    if (count > MAX_PER_MINUTE) throw new Error(`More than ${MAX_PER_MINUTE} notifications in a minute.`);
  }
}
