import type { CommandRule } from '../../../shared/model/rule';
import { clip } from '../../../shared/model/text';
import { ErrorCode, RpcError } from '../../../shared/rpc/errors';
import { parsePlainScript } from './script';
import { hidesWhatItRuns } from './wrappers';

const OPENING = 'bash(';
const WILDCARDS = [':*', ' *'];

export function badRule(typed: string, problem: string): RpcError {
  return new RpcError(ErrorCode.invalidParams, 'invalid_rule', `${clip(typed, 200)}: ${problem}.`);
}

/**
 * Reads a rule as an owner types it. `Bash(npm test:*)` and `Bash(npm test *)` allow commands that start with those
 * words; `Bash(npm test)` allows exactly that one, in `cwd`.
 */
export async function parseOwnerRule(typed: string, cwd: string): Promise<CommandRule> {
  const rule = typed.trim();
  const problem = (text: string): Error => badRule(rule, text);
  const text = rule.slice(OPENING.length, -1).trim();
  if (!rule.toLowerCase().startsWith(OPENING) || !rule.endsWith(')') || text === '') {
    throw problem('write a rule as Bash(npm test) for one command, or Bash(npm test:*) for any that starts so');
  }
  if (text === '*') throw problem('a rule must name a program. To allow every command, use --allow-shell');
  const isPrefix = WILDCARDS.some((ending) => text.endsWith(ending));
  const script = await parsePlainScript(isPrefix ? text.slice(0, -2) : text);
  if (script?.some(({ args }) => args.some(({ glob }) => glob))) {
    throw problem('a wildcard can only come last, after a space or a colon');
  }
  if (!isPrefix) return { kind: 'command-exact', text, cwd, env: {} };
  const [command] = script ?? [];
  if (!command || script?.length !== 1 || command.inputs.length > 0) {
    throw problem('what comes before the wildcard must be one command in plain words');
  }
  const words = [command.program, ...command.args.map((word) => word.text)];
  if (hidesWhatItRuns(words))
    throw problem(`${command.program} can run anything, so only an exact command can be allowed`);
  return { kind: 'command-prefix', words };
}
