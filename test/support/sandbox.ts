import { expect } from 'vitest';
import { startPaired } from './host';

/** A host with one agent. `sh` gives the output of a command that must succeed, in the sandbox. */
export async function startSandboxed(options) {
  const started = await startPaired(options);
  const exec = (command, more) => started.agent.call('shell.exec', { command, ...more });
  async function sh(command, more) {
    const result = await exec(command, more);
    expect(result, JSON.stringify({ command, ...result })).toMatchObject({ exitCode: 0, sandboxed: true });
    return result.stdout;
  }
  return { ...started, exec, sh };
}
