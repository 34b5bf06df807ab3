import type { Access, Phase } from '../../shared/model/terminal';
import type { Delivery, View, WaitOptions, WaitResult, WriteOptions } from '../terminal/results';

export interface TerminalOptions {
  name?: string;
  /** A command line. A shell by default. */
  command?: string;
  cwd?: string;
  /** In place of this process's environment. */
  env?: Record<string, string>;
  cols?: number;
  rows?: number;
}

export interface Terminal {
  readonly id: string;
  readonly name: string;
  readonly phase: Phase;
  /** Types text, with Enter after it unless `enter` is false. A human's typing takes the keyboard for a few seconds. */
  write(text: string, options?: WriteOptions): Promise<Delivery>;
  /** Presses a named key, such as `ctrl-c`. */
  press(key: string): Promise<Delivery>;
  wait(options?: WaitOptions): Promise<WaitResult>;
  snapshot(options?: { scrollback?: number }): Promise<View>;
  resize(size: { cols: number; rows: number }): void;
  /** The agent's input queues from now until `handBack`. */
  takeOver(): void;
  handBack(): void;
  setAccess(access: Access): void;
  /** Ends it and all that it started. */
  close(): Promise<void>;
}
