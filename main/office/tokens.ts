import type { Secrets } from '../core/secrets';

// Anything shorter, such as the "ollama" that stands in for a key, turns up in ordinary text.
const MIN_LENGTH = 8;

/** The credentials that a worker holds. Each is masked everywhere, and keeps a file that holds it from leaving. */
export class Tokens {
  private readonly holders = new Map<string, number>();

  constructor(private readonly secrets: Secrets) {}

  get values(): string[] {
    return [...this.holders.keys()];
  }

  /** Gives the way to let go of those that expire. */
  hold(name: string, values: (string | undefined)[]): () => void {
    const held = values.filter((value): value is string => (value?.length ?? 0) >= MIN_LENGTH);
    for (const value of held) {
      this.holders.set(value, (this.holders.get(value) ?? 0) + 1);
      this.secrets.add(name, value);
    }
    return () => {
      for (const value of held) {
        const left = (this.holders.get(value) ?? 1) - 1;
        if (left > 0) this.holders.set(value, left);
        else if (this.holders.delete(value)) this.secrets.forget(value);
      }
    };
  }
}
