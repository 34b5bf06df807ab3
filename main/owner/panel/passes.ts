import { createHash, randomBytes } from 'node:crypto';

// Far more links and tabs than one person has. Past it, the oldest stops working.
const MAX_PASSES = 200;

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

/** Secrets are kept by hash, so that the time a look-up takes says nothing about them. */
export function hashOf(secret: string): string {
  return createHash('sha256').update(secret).digest('base64');
}

/** Random secrets that are good for a time, and never leave memory. */
export class Passes {
  private readonly expiries = new Map<string, number>();

  constructor(private readonly lifeMs: number) {}

  issue(): string {
    const secret = newSecret();
    this.expiries.set(hashOf(secret), Date.now() + this.lifeMs);
    const [oldest = ''] = this.expiries.keys();
    if (this.expiries.size > MAX_PASSES) this.expiries.delete(oldest);
    return secret;
  }

  isValid(secret: string): boolean {
    return Date.now() < (this.expiries.get(hashOf(secret)) ?? 0);
  }

  /** Like `isValid`, but true only once. */
  spend(secret: string): boolean {
    return this.isValid(secret) && this.expiries.delete(hashOf(secret));
  }

  clear(): void {
    this.expiries.clear();
  }
}
