import type { FeedPage } from '../model/terminal';
import type { OwnerClient } from './client';

export interface Canvas {
  write(text: string): unknown;
  reset(): unknown;
  resize(size: { cols: number; rows: number }): void;
}

/** Draws a terminal until it exits. It asks for more only once the last is drawn, so a slow canvas skips ahead. */
export async function followTerminal(
  call: OwnerClient['call'],
  id: string,
  life: { readonly aborted: boolean },
  canvas: Canvas,
): Promise<void> {
  for (let cursor: FeedPage['cursor'] | undefined; cursor !== null;) {
    const page: FeedPage = await call('terminals.read', { id, cursor });
    if (life.aborted) return;
    let drawn = page.reset && canvas.reset();
    for (const stroke of page.strokes) {
      if (typeof stroke === 'string') drawn = canvas.write(stroke);
      else {
        await drawn;
        canvas.resize(stroke);
      }
    }
    await drawn;
    ({ cursor } = page);
  }
}
