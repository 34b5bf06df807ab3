import type { Approval } from '../../shared/model/approval';
import type { Mode } from '../../shared/model/mode';

export interface ServerOptions {
  /** The address to bind. 127.0.0.1 by default. */
  host?: string;
  /** 7777 by default. 0 takes any free port. */
  port?: number;
  /** The folder that agents work in. By default the current one, unless that is the home folder or above it. */
  cwd?: string;
  /** False refuses every command, or every change to files. `shell: true` runs commands without asking. */
  capabilities?: { shell?: boolean; write?: boolean };
  /** A pairing code that lasts until `stop()`. By default a random one, replaced every 30 minutes. */
  code?: string;
  mode?: Mode;
  /** Sites whose pages may connect as agents. */
  allowOrigins?: string[];
  /** Keeps pairings, the log and undo from one run to the next. By default they end with `stop()`. */
  dataFolder?: string;
  /** Allows a call that needs the owner's yes by giving `true`. Without it such calls are refused. */
  onApproval?(approval: Approval): boolean | Promise<boolean>;
}

export interface Server {
  readonly serverId: string;
  readonly port: number;
  /** The WebSocket address for agents on this machine. */
  readonly url: string;
  /** The real path of the folder that agents work in. */
  readonly cwd: string;
  readonly auth: {
    /** The pairing code in force. Empty once too many wrong guesses have closed pairing. */
    readonly code: string;
    /** Replaces the code, and opens pairing again. */
    regenerate(): Promise<string>;
  };
  /** Disconnects the agents and ends whatever they started. */
  stop(): Promise<void>;
}
