import type { TurnEvent, TurnResult } from '../../shared/model/conversation';
import { failure } from '../../shared/rpc/errors';

type Start = (onEvent: (event: TurnEvent) => void) => Promise<TurnResult>;

interface News {
  events: TurnEvent[];
  result: TurnResult | null;
}

/** Holds a turn's events until a client in another process takes them. */
class FollowedTurn {
  private events: TurnEvent[] = [];
  private ended: Promise<TurnResult> | undefined;
  private wake: (() => void) | undefined;

  constructor(start: Start) {
    const turn = start((event) => {
      this.events.push(event);
      this.wake?.();
    });
    const end = (): void => {
      this.ended = turn;
      this.wake?.();
    };
    turn.then(end, end);
  }

  async next(): Promise<News> {
    if (this.events.length === 0 && !this.ended) await new Promise<void>((resolve) => (this.wake = resolve));
    const { events, ended } = this;
    this.events = [];
    return { events, result: (await ended) ?? null };
  }
}

/** The turns whose results have yet to be taken. A client is known by the signal that aborts when it goes. */
export class FollowedTurns {
  private readonly turns = new Map<AbortSignal, FollowedTurn>();
  private readonly seen = new WeakSet<AbortSignal>();
  private readonly waiting: (() => void)[] = [];

  /** `onGone` is kept only from a client's first turn. */
  start(client: AbortSignal, start: Start, onGone: () => void): void {
    this.turns.set(client, new FollowedTurn(start));
    if (this.seen.has(client)) return;
    this.seen.add(client);
    client.addEventListener('abort', () => {
      this.forget(client);
      onGone();
    });
  }

  async next(client: AbortSignal): Promise<News> {
    const turn = this.turns.get(client);
    if (!turn) throw failure('not_found', 'This client follows no turn.');
    const news = await turn.next();
    // After the answer has been sent.
    if (news.result) setImmediate(() => this.turns.get(client) === turn && this.forget(client));
    return news;
  }

  async allTaken(): Promise<void> {
    if (this.turns.size > 0) await new Promise<void>((resolve) => this.waiting.push(resolve));
  }

  private forget(client: AbortSignal): void {
    this.turns.delete(client);
    if (this.turns.size === 0) for (const resolve of this.waiting.splice(0)) resolve();
  }
}
