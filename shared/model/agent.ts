import type { Mode } from './mode';
import type { SavedRule } from './rule';

export interface Progress {
  status: string | null;
  percent: number | null;
}

/** A paired agent, as the owner sees it. */
export interface Agent {
  /** Issued by the host. Also the id of its chat thread. */
  id: string;
  /** Chosen by the agent, so it proves nothing and need not be unique. */
  label: string;
  pairedAt: number;
  /** Null while it has no open connection. */
  connectedAt: number | null;
  mode: Mode;
  /** When Full access falls back to Auto. */
  fullAccessUntil: number | null;
  /** Null when it works in the host's workspace. */
  workspace: string | null;
  /** Folders that it may use besides its workspace. */
  folders: string[];
  rules: SavedRule[];
  /** A code has been used under its name since it was given some of the above, which that connection therefore lacks. */
  pairedAgain: boolean;
  progress: Progress | null;
}

export const PAIRED_AGAIN =
  'Something has paired under this name since, with the code. It lacks what you granted before then.';
