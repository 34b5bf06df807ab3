import type { LogFilter, LogRow } from '../../../shared/model/log';
import { call } from '../../store/host';
import { reportError } from '../../store/toasts';

export const LARGEST_PAGE = 5000;
const HEAD_PAGE = 200;
/** A busy agent costs the host only a few queries a second. */
const REST_MS = 150;
/** Rows below the head page that are still running are asked after one by one. */
const MOST_WATCHED = 20;

export interface LogView {
  /** Newest first. Null until the first page. */
  rows: LogRow[] | null;
  /** New rows are being held back, so that the ones being read stay still. */
  hasNewer: boolean;
}

/** The loaded part of the log under one filter. It runs one query at a time, so answers cannot cross. */
export class LogFeed {
  private rows: LogRow[] = [];
  private hasNewer = false;
  private hasOlder = false;
  private following = true;
  private wantsHead = false;
  private wantsOlder = false;
  private working = false;
  private closed = false;

  constructor(
    private readonly filter: LogFilter,
    private readonly show: (view: LogView) => void,
  ) {
    this.refresh();
  }

  refresh(): void {
    this.wantsHead = true;
    void this.work();
  }

  loadOlder(): void {
    this.wantsOlder = this.hasOlder;
    void this.work();
  }

  setFollowing(following: boolean): void {
    this.following = following;
    if (following && this.hasNewer) this.refresh();
  }

  close(): void {
    this.closed = true;
  }

  private async work(): Promise<void> {
    if (this.working) return;
    this.working = true;
    try {
      while (!this.closed && (this.wantsHead || this.wantsOlder)) {
        const { wantsHead, wantsOlder } = this;
        this.wantsHead = this.wantsOlder = false;
        if (wantsOlder) await this.readOlder();
        if (wantsHead) await this.readHead();
        if (!this.closed) this.show({ rows: this.rows, hasNewer: this.hasNewer });
        if (wantsHead) await new Promise((resolve) => setTimeout(resolve, REST_MS));
      }
    } catch (error) {
      reportError(error);
    } finally {
      this.working = false;
    }
  }

  private async readOlder(): Promise<void> {
    // Pages double, so that the far end of a long log is a few scrolls away.
    const limit = Math.min(LARGEST_PAGE, Math.max(HEAD_PAGE, this.rows.length));
    const page = await this.query(limit, this.rows.at(-1)?.id);
    this.rows = this.rows.concat(page);
    this.hasOlder = page.length === limit;
  }

  private async readHead(): Promise<void> {
    const head = await this.query(HEAD_PAGE);
    const newest = this.rows[0]?.id ?? 0;
    const floor = head.length === HEAD_PAGE ? (head.at(-1)?.id ?? 0) : 0;
    const holding = !this.following && this.rows.length > 0;
    // More than a page has come since the last look, so what was loaded no longer joins on.
    const detached = !holding && floor > newest;
    const older = detached ? [] : await this.settle(this.rows.filter(({ id }) => id < floor));
    const shown = holding ? head.filter(({ id }) => id <= newest) : head;
    this.rows = shown.concat(older);
    this.hasNewer = shown.length < head.length;
    if (older.length === 0) this.hasOlder = floor > 0;
  }

  private async settle(rows: LogRow[]): Promise<LogRow[]> {
    for (const stale of rows.filter(({ status }) => status === 'running').slice(0, MOST_WATCHED)) {
      const [fresh] = await this.query(1, stale.id + 1);
      // Any other row means that this one has stopped matching the filter.
      rows.splice(rows.indexOf(stale), 1, ...(fresh?.id === stale.id ? [fresh] : []));
    }
    return rows;
  }

  private query(limit: number, before?: number): Promise<LogRow[]> {
    return call('log.query', { ...this.filter, limit, before });
  }
}
