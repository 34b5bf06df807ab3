#!/usr/bin/env node
import { makeVisible } from '../../shared/model/text';
import { OLDEST_NODE } from '../../shared/version';
import { cacheCompiledCode } from '../os/compile-cache';
import { toRpcError } from '../os/errno';
import { defaultDataFolder } from '../os/folders';
import { program } from './program';

/** npm only warns of an old Node, on which something far from the cause would fail. The tray app brings its own. */
function requireCurrentNode(): void {
  const { node, electron } = process.versions;
  if (!electron && parseInt(node) < OLDEST_NODE) throw new Error(`It needs Node ${OLDEST_NODE}, and this is ${node}.`);
}

/** Commander's own default command would also swallow a mistyped name, and its hint of the right one. */
function withDefaultCommand(args: string[]): string[] {
  const [first = '-'] = args;
  return first.startsWith('-') && !['-h', '--help', '-v', '--version'].includes(first) ? ['tui', ...args] : args;
}

// A reader that has gone, as in `gangway start | head`, is no reason to drop the agents.
process.stdout.on('error', () => {});
process.stderr.on('error', () => {});

try {
  requireCurrentNode();
  cacheCompiledCode(defaultDataFolder());
  await program.parseAsync(withDefaultCommand(process.argv.slice(2)), { from: 'user' });
} catch (error) {
  process.stderr.write(`gangway: ${makeVisible(toRpcError(error).message)}\n`);
  process.exitCode = 1;
}
