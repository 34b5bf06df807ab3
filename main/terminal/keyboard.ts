import type { QueuedInput, TerminalInfo } from '../../shared/model/terminal';
import { clip } from '../../shared/model/text';
import { refusal } from '../../shared/rpc/errors';

export interface Input {
  /** What the owner is shown while it waits. */
  text: string;
  type(): void;
  /** It waited, and will now never be typed. */
  dropped(why: string): void;
  /** Withdraws it. */
  signal?: AbortSignal;
}

export interface KeyboardParts {
  leaseMs(): number;
  changed(): void;
  /** Nothing may be typed for an agent now, whoever has the keyboard. */
  isBlocked(): boolean;
  /** The program has yet to come back for more since the last input. */
  isBusy(): boolean;
}

const MAX_QUEUED = 100;
// How long one queued input gets to take effect before the next is typed after it.
const TURN_MS = 1000;

/** Who may type. The owner takes the keyboard by typing, and an agent's input waits its turn meanwhile. */
export class Keyboard {
  holder: TerminalInfo['keyboard'] = 'agent';
  private readonly waiting = new Map<number, Input & { forget(): void }>();
  private lease: NodeJS.Timeout | undefined;
  private turn: NodeJS.Timeout | undefined;
  private lastId = 0;

  constructor(private readonly parts: KeyboardParts) {}

  get queue(): QueuedInput[] {
    return [...this.waiting].map(([id, { text }]) => ({ id, text: clip(text, 2000) }));
  }

  get hasQueue(): boolean {
    return this.waiting.size > 0;
  }

  /** The owner has typed. */
  touch(): void {
    if (this.holder === 'held') return;
    this.give('owner');
    this.lease = setTimeout(() => this.give('agent'), this.parts.leaseMs());
  }

  give(holder: TerminalInfo['keyboard']): void {
    clearTimeout(this.lease);
    if (holder === this.holder) return;
    this.holder = holder;
    this.parts.changed();
    this.advance();
  }

  /** True if it was typed, and false if it waits. */
  submit(input: Input): boolean {
    if (this.holder === 'agent' && !this.hasQueue) {
      input.type();
      return true;
    }
    if (this.waiting.size >= MAX_QUEUED)
      throw refusal('queue_full', `${MAX_QUEUED} inputs already wait for the keyboard.`);
    const id = ++this.lastId;
    const withdraw = (): void => this.drop(id, 'the call that sent it ended');
    input.signal?.addEventListener('abort', withdraw);
    this.waiting.set(id, { ...input, forget: () => input.signal?.removeEventListener('abort', withdraw) });
    this.parts.changed();
    return false;
  }

  drop(id: number, why: string): void {
    this.take(id)?.dropped(why);
    this.parts.changed();
  }

  dropAll(why: string): void {
    for (const id of this.waiting.keys()) this.drop(id, why);
  }

  /** Types the next input if its turn has come. */
  advance(): void {
    const [id] = this.waiting.keys();
    if (id === undefined || this.holder !== 'agent' || this.parts.isBlocked()) return;
    if (this.turn && this.parts.isBusy()) return;
    clearTimeout(this.turn);
    this.turn = setTimeout(() => {
      this.turn = undefined;
      this.advance();
    }, TURN_MS);
    this.take(id)?.type();
    this.parts.changed();
  }

  close(why: string): void {
    this.dropAll(why);
    clearTimeout(this.lease);
    clearTimeout(this.turn);
  }

  private take(id: number): Input | undefined {
    const input = this.waiting.get(id);
    this.waiting.delete(id);
    input?.forget();
    return input;
  }
}
