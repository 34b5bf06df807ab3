import type { TurnEvent, TurnResult } from '../../shared/model/conversation';

/** Holds a turn's events until a client in another process takes them. */
export class FollowedTurn {
  private events: TurnEvent[] = [];
  private ended: Promise<TurnResult> | undefined;
  private wake: (() => void) | undefined;

  constructor(start: (onEvent: (event: TurnEvent) => void) => Promise<TurnResult>) {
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

  async next(): Promise<{ events: TurnEvent[]; result: TurnResult | null }> {
    if (this.events.length === 0 && !this.ended) await new Promise<void>((resolve) => (this.wake = resolve));
    const { events, ended } = this;
    this.events = [];
    return { events, result: (await ended) ?? null };
  }
}
