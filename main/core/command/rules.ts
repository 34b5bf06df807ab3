import { isDeepStrictEqual } from 'node:util';
import type { CommandEffect } from '../../../shared/model/effect';
import type { Rule } from '../../../shared/model/rule';

/** The narrowest rules that would let this command run again unasked. */
export function rulesForCommand({ text, cwd, env, stdin }: CommandEffect): Rule[] {
  return [{ kind: 'command-exact', text, cwd, env, ...(stdin === undefined ? {} : { stdin }) }];
}

export function commandIsCovered(command: CommandEffect, rules: readonly Rule[]): boolean {
  return rulesForCommand(command).every((needed) => rules.some((rule) => isDeepStrictEqual(rule, needed)));
}
