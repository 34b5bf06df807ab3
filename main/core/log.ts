import { setImmediate as nextTurn } from 'node:timers/promises';
import type { LogDetail, LogFilter, LogRow } from '../../shared/model/log';
import { clip } from '../../shared/model/text';
import { failure, messageOf } from '../../shared/rpc/errors';
import type { LogStore } from '../store/log';
import type { Caller } from './caller';
import type { Events } from './events';
import type { Secrets } from './secrets';

/** A call's row while it runs. Change its fields, then hand it to `note` or `commit`. */
export interface LogRecord extends Omit<LogDetail, 'params'> {
  params: unknown;
  startedAt: number;
}

// A row written in a batch costs a tenth of one written alone. The size keeps each batch to about a millisecond.
const FLUSH_MS = 50;
const MAX_BATCH = 256;
// Rows are held in memory while the disk fails, up to this many.
const MAX_HELD = 10_000;
const MAX_ROWS = 2_000_000;
const PRUNE_EVERY = 2000;
// A search reads this many rows between turns of the event loop, so that agents do not wait for it.
const SCAN_ROWS = 5000;

const MAX_SUMMARY = 300;
const MAX_TEXT = 32_000;
const MAX_PARAM_TEXT = 8000;
const MAX_PARAM_ITEMS = 50;
const MAX_PARAM_DEPTH = 3;
const CREDENTIAL_HEADER = /^(authorization|proxy-authorization|cookie|x-api-key)$/i;

/** The record of every call. */
export class Log {
  private readonly unsaved = new Set<LogRecord>();
  private flushTimer: NodeJS.Timeout | undefined;
  private lastId: number;
  private prunedAt = 0;

  constructor(
    private readonly store: LogStore,
    private readonly events: Events,
    private readonly secrets: Secrets,
  ) {
    store.markInterrupted();
    this.lastId = store.lastId();
  }

  begin({ agentId, label }: Pick<Caller, 'agentId' | 'label'>, method: string, params: unknown): LogRecord {
    return {
      id: ++this.lastId,
      time: Date.now(),
      startedAt: performance.now(),
      agentId,
      agentLabel: label,
      method,
      summary: method,
      decision: 'invalid',
      status: 'running',
      durationMs: null,
      params,
      error: null,
      diff: null,
      output: null,
    };
  }

  /** Saves the record soon. */
  note(record: LogRecord): void {
    if (this.unsaved.size < MAX_HELD) this.unsaved.add(record);
    if (this.unsaved.size === MAX_BATCH) this.trySave();
    this.flushSoon();
  }

  /** Saves the record now, with what `alongside` writes, or throws. A call that changes something runs only after this. */
  commit(record: LogRecord, alongside?: () => void): void {
    const wasHeld = this.unsaved.has(record);
    this.unsaved.add(record);
    const fault = this.trySave(alongside);
    if (fault !== null && !wasHeld) this.unsaved.delete(record);
    this.flushSoon();
    if (fault !== null) throw failure('log_failed', `Nothing was done, because the call could not be logged: ${fault}`);
  }

  finish(record: LogRecord, status: 'ok' | 'error'): void {
    record.status = status;
    record.durationMs = performance.now() - record.startedAt;
    this.note(record);
  }

  async query(filter: LogFilter, before: number | undefined, limit: number): Promise<LogRow[]> {
    this.trySave();
    const rows: LogRow[] = [];
    const oldest = Math.max(0, this.lastId - MAX_ROWS - PRUNE_EVERY);
    for (let top = Math.min(before ?? Infinity, this.lastId + 1); top > oldest; top -= SCAN_ROWS) {
      rows.push(...this.store.find(filter, top - SCAN_ROWS - 1, top, limit - rows.length));
      if (rows.length === limit) break;
      await nextTurn();
    }
    return rows;
  }

  find(id: number): LogDetail | undefined {
    this.trySave();
    return this.store.detail(id);
  }

  detail(id: number): LogDetail {
    const detail = this.find(id);
    if (!detail) throw failure('not_found', `The log has no entry ${id}.`);
    return detail;
  }

  /** Saves what is waiting, and tells the owner's views. */
  flush(): void {
    clearTimeout(this.flushTimer);
    this.flushTimer = undefined;
    this.trySave();
    this.events.set({ logRevision: this.events.state.logRevision + 1 });
  }

  private flushSoon(): void {
    this.flushTimer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  /** Returns the fault, if there was one. */
  private trySave(alongside?: () => void): string | null {
    if (this.unsaved.size === 0) return null;
    let fault: string | null = null;
    try {
      this.store.save(
        [...this.unsaved].map((record) => this.toRow(record)),
        alongside,
      );
      this.unsaved.clear();
      if (this.lastId - this.prunedAt > PRUNE_EVERY) this.store.removeThrough((this.prunedAt = this.lastId) - MAX_ROWS);
    } catch (error) {
      fault = messageOf(error);
    }
    this.events.report('log', fault && `The log cannot be written (${fault}), so agents can change nothing.`);
    return fault;
  }

  private toRow(record: LogRecord): LogDetail {
    return {
      ...record,
      summary: this.secrets.clip(record.summary, MAX_SUMMARY),
      params: JSON.stringify(this.safeParams(record.params ?? {}, 0)),
      error: record.error && this.secrets.clip(record.error, MAX_TEXT),
      diff: record.diff && this.secrets.clip(record.diff, MAX_TEXT),
      output: record.output && this.secrets.clip(record.output, MAX_TEXT),
    };
  }

  private safeParams(value: unknown, depth: number): unknown {
    if (typeof value === 'string') return this.secrets.clip(value, depth > 1 ? MAX_SUMMARY : MAX_PARAM_TEXT);
    if (typeof value !== 'object' || value === null) return value;
    if (depth === MAX_PARAM_DEPTH) return '…';
    if (Array.isArray(value)) return value.slice(0, MAX_PARAM_ITEMS).map((item) => this.safeParams(item, depth + 1));
    const safe: Record<string, unknown> = {};
    for (const key of Object.keys(value).slice(0, MAX_PARAM_ITEMS)) {
      const item = (value as Record<string, unknown>)[key];
      safe[clip(key, MAX_SUMMARY)] =
        depth > 0 && CREDENTIAL_HEADER.test(key) ? '[secret]' : this.safeParams(item, depth + 1);
    }
    return safe;
  }
}
