import { failure, refusal } from '../../../shared/rpc/errors';
import type { Events } from '../../core/events';
import { isWithin } from '../../os/folders';
import { hashOf, Passes } from '../panel/passes';

export const INVITE_LIFE_MS = 10 * 60_000;
const MAX_WRONG_CODES = 10;
const MIN_CODE_LENGTH = 12;

/** A code that enrols any number of devices during one run. */
export interface InviteCode {
  code: string;
  /** The real path of the file that it was read from. */
  file?: string;
}

/** A phone's keyboard adds capitals and spaces, and turns dashes into longer ones. */
function normaliseInviteCode(code: string): string {
  return code
    .normalize('NFKC')
    .replace(/[\s\p{Pd}]/gu, '')
    .toLowerCase();
}

/** The ways for a device to enrol: the latest one-time invite, and the code that the owner may have set for this run. */
export class Invites {
  private readonly oneTime = new Passes(INVITE_LIFE_MS);
  private readonly wrongCodes = new Set<string>();
  private codeHash: string | undefined;

  constructor(
    private readonly events: Events,
    invite: InviteCode | undefined,
  ) {
    if (!invite) return;
    const { pairing, workspace } = events.state;
    const code = normaliseInviteCode(invite.code);
    if (code.length < MIN_CODE_LENGTH)
      throw failure(
        'bad_invite',
        `An invite code has at least ${MIN_CODE_LENGTH} characters, spaces and dashes aside.`,
      );
    if (pairing.open && normaliseInviteCode(pairing.code) === code)
      throw failure('bad_invite', 'The invite code must not be the pairing code, which agents know.');
    if (invite.file && isWithin(workspace, invite.file))
      throw failure('bad_invite', `${invite.file} is in the workspace, where agents can read it. Keep it elsewhere.`);
    this.codeHash = hashOf(code);
  }

  issue(): string {
    this.withdraw();
    return this.oneTime.issue();
  }

  withdraw(): void {
    this.oneTime.clear();
  }

  /** Throws unless `attempt` lets a device in. True if it was the run's code. */
  redeem(attempt: string): boolean {
    if (this.oneTime.spend(attempt)) return false;
    const attempted = hashOf(normaliseInviteCode(attempt));
    if (attempted === this.codeHash) return true;
    // A one-time invite is too long to guess, so guesses never lock the owner out of those.
    if (this.codeHash && this.wrongCodes.add(attempted).size >= MAX_WRONG_CODES)
      this.closeCode(`Someone tried ${MAX_WRONG_CODES} wrong invite codes`);
    throw refusal('bad_invite', 'That invite is wrong, used or expired. Make a new one on your computer.');
  }

  closeCode(why: string): void {
    this.codeHash = undefined;
    const advice = 'Enrol devices from Settings or with "gangway devices add".';
    this.events.report('invite', `${why}, so this run's invite code no longer works. ${advice}`);
  }
}
