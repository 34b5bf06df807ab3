import { randomBytes } from 'node:crypto';
import { StringDecoder } from 'node:string_decoder';
import type { JobInfo, OutputPage } from '../../shared/model/terminal';
import { messageOf } from '../../shared/rpc/errors';
import { waitUntil } from '../core/signals';
import type { Child } from '../os/launcher';
import { Seeker } from './seeker';
import { Spool } from './spool';

export const JOB_OUTCOMES = ['exited', 'match', 'port', 'timeout'] as const;

export interface JobWait {
  match?: readonly string[];
  /** Whether the awaited port takes connections yet. */
  isListening?(): Promise<boolean>;
  timeoutMs: number;
  signal: AbortSignal;
}

export interface JobSettlement {
  outcome: (typeof JOB_OUTCOMES)[number];
  matched?: string;
}

export type JobFacts = Pick<JobInfo, 'agentId' | 'command' | 'cwd' | 'sandboxed'>;

const KEPT_BYTES = 32 * 1024 * 1024;
export const PAGE_BYTES = 256 * 1024;
// Nothing announces that a port has opened.
const PORT_POLL_MS = 25;

function isInsideCharacter(byte: number | undefined): boolean {
  return byte !== undefined && (byte & 0xc0) === 0x80;
}

/** A command that runs on while its agent does other things. It ends when all that it started has. */
export class Job {
  readonly info: JobInfo;
  readonly ended: Promise<void>;
  private readonly spool: Spool;
  private readonly listeners = new Set<(bytes?: Buffer) => void>();
  /** How far `takeNew` has got, and how far waits have found their matches. */
  private returned = 0;
  private unmatched = '';

  constructor(
    facts: JobFacts,
    private readonly child: Child,
    dataFolder: string,
  ) {
    const id = `j-${randomBytes(4).toString('hex')}`;
    this.info = { ...facts, id, startedAt: Date.now(), endedAt: null, exitCode: null, signal: null };
    this.spool = new Spool(dataFolder, KEPT_BYTES);
    this.ended = this.follow();
  }

  get running(): boolean {
    return this.info.endedAt === null;
  }

  add(bytes: Buffer): void {
    this.spool.add(bytes);
    for (const listener of this.listeners) listener(bytes);
  }

  async wait({ match = [], isListening, timeoutMs, signal }: JobWait): Promise<JobSettlement> {
    const seeker = match.length > 0 ? new Seeker(match) : undefined;
    const decoder = new StringDecoder();
    const settlement = await waitUntil<JobSettlement>(timeoutMs, signal, (settle) => {
      let poll: NodeJS.Timeout | undefined;
      const seek = (text: string): boolean => {
        const found = seeker?.feed(text);
        if (!found) return false;
        this.unmatched = found.rest;
        settle({ outcome: 'match', matched: found.matched });
        return true;
      };
      const listener = (bytes?: Buffer): void => {
        if (!bytes) settle({ outcome: 'exited' });
        else if (seeker) seek(decoder.write(bytes));
      };
      const tryPort = async (): Promise<void> => {
        if (await isListening?.()) settle({ outcome: 'port' });
        else if (isListening && this.listeners.has(listener)) poll = setTimeout(() => void tryPort(), PORT_POLL_MS);
      };
      this.listeners.add(listener);
      queueMicrotask(() => {
        const from = Math.max(this.returned, this.spool.start);
        if (seeker && seek(this.unmatched + decoder.write(this.spool.read(from, KEPT_BYTES)))) return;
        if (this.running) void tryPort();
        else listener();
      });
      return () => {
        this.listeners.delete(listener);
        clearTimeout(poll);
      };
    });
    if (seeker && settlement?.outcome !== 'match') this.unmatched = seeker.tail;
    return settlement ?? { outcome: 'timeout' };
  }

  /** The output that this has not given before. Of more than a page it gives the end, where the news is. */
  takeNew(): OutputPage & { skipped: number } {
    const page = this.page(Math.max(this.returned, this.spool.size - PAGE_BYTES));
    const skipped = page.offset - this.returned;
    this.returned = page.nextOffset;
    return { ...page, skipped };
  }

  /** A page never begins or ends inside a character. With no offset it is the last one. */
  page(offset = this.spool.size - PAGE_BYTES, limit = PAGE_BYTES): OutputPage {
    const { size, start } = this.spool;
    const from = Math.min(Math.max(offset, start), size);
    const bytes = this.spool.read(from, limit + 6);
    let first = 0;
    while (from > 0 && first < 3 && isInsideCharacter(bytes[first])) first++;
    let last = Math.min(first + limit, bytes.length);
    for (let extra = 0; extra < 3 && isInsideCharacter(bytes[last]); extra++) last++;
    // The job may have printed only the start of a character so far.
    const decoder = new StringDecoder() as StringDecoder & { lastTotal: number; lastNeed: number };
    const isOpenEnded = this.running && from + last === size;
    const output = isOpenEnded ? decoder.write(bytes.subarray(first, last)) : bytes.toString('utf8', first, last);
    const heldBack = decoder.lastNeed > 0 ? decoder.lastTotal - decoder.lastNeed : 0;
    return { output, offset: from + first, nextOffset: from + last - heldBack, size };
  }

  /** For a viewer: settles when there is output past `offset`, the job has ended, or a while has passed. */
  async untilPast(offset: number, timeoutMs: number, signal: AbortSignal): Promise<void> {
    if (!this.running || this.page(offset, 4).output) return;
    await waitUntil<unknown>(timeoutMs, signal, (settle) => {
      this.listeners.add(settle);
      return () => this.listeners.delete(settle);
    });
  }

  stop(): Promise<void> {
    this.child.stop();
    return this.ended;
  }

  async discard(): Promise<void> {
    await this.stop();
    this.spool.close();
  }

  private async follow(): Promise<void> {
    try {
      const { exitCode, signal } = await this.child.exited;
      await this.child.gone;
      Object.assign(this.info, { exitCode, signal });
    } catch (error) {
      this.add(Buffer.from(`\n${messageOf(error)}\n`));
    }
    this.info.endedAt = Date.now();
    for (const listener of this.listeners) listener();
  }
}
