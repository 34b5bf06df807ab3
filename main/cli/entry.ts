#!/usr/bin/env node
import { makeVisible } from '../../shared/model/text';
import { cacheCompiledCode, optimiseSooner } from '../os/compiler';
import { toRpcError } from '../os/errno';
import { defaultDataFolder } from '../os/folders';
import { program } from './program';

/** Commander's own default command would also swallow a mistyped name, and its hint of the right one. */
function withDefaultCommand(args: string[]): string[] {
  const [first = '-'] = args;
  return first.startsWith('-') && !['-h', '--help', '-v', '--version'].includes(first) ? ['tui', ...args] : args;
}

// A reader that has gone, as in `gangway start | head`, is no reason to drop the agents.
process.stdout.on('error', () => {});
process.stderr.on('error', () => {});
cacheCompiledCode(defaultDataFolder());
optimiseSooner();

try {
  await program.parseAsync(withDefaultCommand(process.argv.slice(2)), { from: 'user' });
} catch (error) {
  process.stderr.write(`gangway: ${makeVisible(toRpcError(error).message)}\n`);
  process.exitCode = 1;
}
