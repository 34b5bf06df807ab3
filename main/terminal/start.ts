import type { SessionSpec, TerminalSession } from './session';

// An rc file that hangs must not keep the terminal from being handed over.
const SHELL_START_MS = 10_000;
const PROGRAM_START_MS = 1000;

/** xterm.js is loaded only here, with the first terminal. */
export async function createSession(spec: SessionSpec): Promise<TerminalSession> {
  const { TerminalSession } = await import('./session');
  return new TerminalSession(spec);
}

/** Waits for the first prompt, or briefly for a program's first screen. Rejects if it could not start. */
export async function untilReady(session: TerminalSession, signal?: AbortSignal): Promise<void> {
  const timeoutMs = session.console.marksPrompts ? SHELL_START_MS : PROGRAM_START_MS;
  await session.wait({ timeoutMs, signal });
  if (session.console.fault) throw session.console.fault;
  session.forgetReport();
}
