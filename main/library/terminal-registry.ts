import { resolve } from 'node:path';
import { DEFAULT_TERMINAL_SETTINGS } from '../../shared/model/terminal-settings';
import { failure, refusal } from '../../shared/rpc/errors';
import { parseParams } from '../../shared/rpc/params';
import { Launcher } from '../os/launcher';
import { launchEnvironment } from '../os/login-environment';
import { OPEN } from '../terminal/operations';
import { createSession, untilReady } from '../terminal/start';
import type { Terminal, TerminalOptions } from './terminal-types';

/** Terminals without a host, and so without its sandbox, approvals or log. */
export class TerminalRegistry {
  private readonly sessions = new Map<string, Terminal>();
  private readonly maxSessions: number;
  private readonly leaseMs: number;
  private launcher: Launcher | undefined;
  /** Counts those that are still opening. */
  private count = 0;

  constructor({ maxSessions = 16, leaseMs = DEFAULT_TERMINAL_SETTINGS.leaseSeconds * 1000 } = {}) {
    this.maxSessions = maxSessions;
    this.leaseMs = leaseMs;
  }

  async open({ cwd = '.', env = launchEnvironment(), ...options }: TerminalOptions = {}): Promise<Terminal> {
    const { name, command, cols, rows } = parseParams(OPEN.params, options);
    if (this.count >= this.maxSessions)
      throw refusal('too_many_terminals', `There are already ${this.maxSessions} terminals. Close one first.`);
    this.count++;
    const session = await createSession({
      launcher: (this.launcher ??= new Launcher()),
      owner: 'library',
      name: name ?? command ?? 'shell',
      command: command ?? undefined,
      cwd: resolve(cwd),
      env,
      withheld: [],
      cols,
      rows,
      scrollback: DEFAULT_TERMINAL_SETTINGS.scrollback,
      access: 'collaborate',
      leaseMs: () => this.leaseMs,
    });
    this.sessions.set(session.id, session);
    void session.console.ended.then(() => this.release());
    session.onClose = () => this.sessions.delete(session.id);
    await untilReady(session).catch(async (error: unknown) => {
      await session.close();
      throw error;
    });
    return session;
  }

  get(id: string): Terminal {
    const session = this.sessions.get(id);
    if (!session) throw failure('not_found', `There is no terminal ${id}.`);
    return session;
  }

  list(): Terminal[] {
    return [...this.sessions.values()];
  }

  async closeAll(): Promise<void> {
    await Promise.all(this.list().map((session) => session.close()));
  }

  /** With the last terminal the spawner goes too, or it would keep the program from ending. */
  private async release(): Promise<void> {
    if (--this.count > 0) return;
    const { launcher } = this;
    this.launcher = undefined;
    await launcher?.close();
  }
}
