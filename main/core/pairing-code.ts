import { createHash, randomInt, timingSafeEqual } from 'node:crypto';
import { ErrorCode, RpcError } from '../../shared/rpc/errors';
import { setAlarm } from '../os/alarm';
import type { Events } from './events';
import type { Notices } from './notices';

const CODE_LIFE_MS = 30 * 60_000;
// Counted over every connection and door, since a guesser can open as many as it likes.
const MAX_WRONG_CODES = 10;
// While other machines can guess too.
const EXPOSED_LENGTH = 8;
const REOPEN = 'Make a new code in the tray, or with "gangway code --new".';

/** One code's time in force. */
export interface IssuedCode {
  /** The agent that each label has paired as under this code. */
  agentsByLabel: Map<string, string>;
}

/** People group digits as they type them, on any keyboard. A passphrase is taken as it is. */
function normalise(code: string): string {
  const digits = code.normalize('NFKC').replace(/[\s\p{Pd}]/gu, '');
  return /^\d+$/.test(digits) ? digits : code;
}

function digest(code: string): Buffer {
  return createHash('sha256').update(normalise(code)).digest();
}

/** The short code with which an agent pairs, and the limit on guessing it. */
export class PairingCode {
  private readonly wrongCodes = new Set<string>();
  private issued: IssuedCode = { agentsByLabel: new Map() };
  private cancelRotation: (() => void) | undefined;

  constructor(
    private readonly events: Events,
    private readonly notices: Notices,
    fixed: string | undefined,
  ) {
    if (fixed === undefined) this.rotate();
    else events.set({ pairing: { open: true, code: fixed, expiresAt: null } });
  }

  /** Throws unless `attempt` is the code in force. */
  redeem(attempt: string): IssuedCode {
    // Just after sleep, its alarm may not have rung yet.
    const { pairing: before } = this.events.state;
    if (before.open && before.expiresAt !== null && Date.now() >= before.expiresAt) this.rotate();
    this.lengthenIfExposed();

    const { pairing } = this.events.state;
    if (!pairing.open)
      throw new RpcError(ErrorCode.unauthorized, 'pairing_closed', 'Pairing is closed. Ask the owner for a new code.');
    const attempted = digest(attempt);
    if (timingSafeEqual(attempted, digest(pairing.code))) return this.issued;
    // A client that retries one stale code is not guessing.
    this.wrongCodes.add(attempted.toString('hex'));
    if (this.wrongCodes.size >= MAX_WRONG_CODES) this.shut(`Someone tried ${MAX_WRONG_CODES} wrong codes.`);
    throw new RpcError(ErrorCode.unauthorized, 'wrong_code', 'Invalid or expired pairing code.');
  }

  /** Only the owner does this, and only this forgives wrong guesses. */
  regenerate(): void {
    this.wrongCodes.clear();
    this.rotate();
  }

  /** Puts the code out of use, so that an agent that lost rights cannot pair again to get them back. */
  retire(): void {
    const { pairing } = this.events.state;
    if (!pairing.open) return;
    if (pairing.expiresAt === null) this.shut('An agent that knows the fixed code was revoked or narrowed.');
    else this.rotate();
  }

  /** Replaces a random code that is too short now that other machines can reach the host. */
  lengthenIfExposed(): void {
    const { pairing } = this.events.state;
    if (pairing.open && pairing.expiresAt !== null && pairing.code.length < this.length) this.rotate();
  }

  close(): void {
    this.cancelRotation?.();
  }

  private get length(): number {
    const { settings, server } = this.events.state;
    return server.lan || settings.lan || settings.tunnel || settings.publicUrl ? EXPOSED_LENGTH : settings.codeLength;
  }

  private rotate(): void {
    const codeLength = this.length;
    const { pairing: old } = this.events.state;
    let code: string;
    do code = String(randomInt(10 ** codeLength)).padStart(codeLength, '0');
    while (old.open && old.code === code);
    this.issued = { agentsByLabel: new Map() };
    this.cancelRotation?.();
    const expiresAt = Date.now() + CODE_LIFE_MS;
    this.cancelRotation = setAlarm(expiresAt, () => this.rotate());
    this.events.set({ pairing: { open: true, code, expiresAt } });
  }

  private shut(why: string): void {
    this.cancelRotation?.();
    const reason = `${why} ${REOPEN}`;
    this.events.set({ pairing: { open: false, reason } });
    void this.notices.show('pairing closed', {
      title: 'Pairing is closed',
      body: reason,
      urgency: 'critical',
      destination: { pane: 'home' },
    });
  }
}
