import { isDeepStrictEqual } from 'node:util';
import type { CommandEffect } from '../../../shared/model/effect';
import type { Rule } from '../../../shared/model/rule';

const each = (programs: string, endings: string): string[][] =>
  programs.split(',').flatMap((program) => endings.split(',').map((ending) => `${program} ${ending}`.split(' ')));

/**
 * The beginnings that "always" may save; `*` stands for a task's name. Each already runs the project's own code,
 * so further arguments give an agent nothing that editing the project would not.
 */
const SAFE_FORMS: string[][] = [
  ...each('npm,pnpm,yarn,bun', 'test,run *'),
  ...each('cargo', 'build,check,clippy,test'),
  ...each('go', 'build,test'),
  ...each('dotnet,swift', 'build,test'),
  ...each('python,python3', '-m pytest,-m unittest'),
  ...each('make,just', '*'),
  ['pytest'],
];

function startsWith(words: string[], prefix: string[]): boolean {
  return prefix.length > 0 && prefix.every((word, at) => words[at] === word);
}

function isTaskName(word: string | undefined): boolean {
  return !!word && !word.startsWith('-') && !word.includes('=') && !word.includes('/');
}

function safePrefixOf(words: string[]): string[] | undefined {
  const form = SAFE_FORMS.find((known) =>
    known.every((word, at) => (word === '*' ? isTaskName(words[at]) : words[at] === word)),
  );
  return form && words.slice(0, form.length);
}

function exactRule({ text, cwd, env, stdin }: CommandEffect): Rule {
  return { kind: 'command-exact', text, cwd, env: { ...env }, ...(stdin === undefined ? {} : { stdin }) };
}

/** The narrowest useful rules that would let this command run again unasked. */
export function rulesForCommand(command: CommandEffect): Rule[] {
  const prefixes = command.parts?.map(safePrefixOf) ?? [];
  if (prefixes.length === 0 || !prefixes.every((words) => words !== undefined)) return [exactRule(command)];
  const distinct = new Map(prefixes.map((words) => [JSON.stringify(words), words]));
  return [...distinct.values()].map((words) => ({ kind: 'command-prefix', words }));
}

export function commandIsCovered(command: CommandEffect, rules: readonly Rule[]): boolean {
  const exact = exactRule(command);
  if (rules.some((rule) => isDeepStrictEqual(rule, exact))) return true;
  const covered = (words: string[]): boolean =>
    rules.some((rule) => rule.kind === 'command-prefix' && startsWith(words, rule.words));
  return !!command.parts?.length && command.parts.every(covered);
}
