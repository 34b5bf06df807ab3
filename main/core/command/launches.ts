import { withSyntax } from './syntax';
import { readWord } from './word';
import { findActionStart, programName, SHELLS, WRAPPERS } from './wrappers';

/** Commands that fetch a package and run its program. */
const PACKAGE_RUNNERS = [
  'npx',
  'pnpx',
  'bunx',
  'npm exec',
  'npm x',
  'pnpm dlx',
  'pnpm exec',
  'yarn dlx',
  'yarn exec',
  'bun x',
];
const PACKAGE_OPTIONS = ['-p', '--package'];
/** Packages that are not named after their program. */
const PACKAGE_PROGRAMS = new Map([['claude-code', 'claude']]);
const MAX_NESTING = 8;

/** The words from the first that is no option, option's value, assignment or duration. */
function afterOptions(args: string[], valued: string[]): string[] {
  const start = args.findIndex(
    (word, at) =>
      !word.startsWith('-') &&
      !word.includes('=') &&
      Number.isNaN(parseFloat(word)) &&
      !valued.includes(args[at - 1] ?? '-'),
  );
  return start < 0 ? [] : args.slice(start);
}

async function launchedBy(words: string[], depth: number): Promise<string[]> {
  const [first, ...args] = words;
  if (first === undefined || depth > MAX_NESTING) return [];
  const name = programName(first);
  const runner = PACKAGE_RUNNERS.find((known) => known === name || known === `${name} ${args[0]}`);
  if (runner) {
    const [spec = ''] = afterOptions(words.slice(runner.split(' ').length), PACKAGE_OPTIONS);
    const [program = ''] = programName(spec).split('@');
    return [name, PACKAGE_PROGRAMS.get(program) ?? program];
  }
  if (name === 'eval') return programsIn(args.join(' '), depth + 1);
  if (SHELLS.has(name)) {
    const option = args.findIndex((word) => word.startsWith('-') && !word.startsWith('--') && word.includes('c'));
    return option < 0
      ? [name]
      : [name, ...(await programsIn(args.slice(option).find((word) => !word.startsWith('-')) ?? '', depth + 1))];
  }
  // `command -v codex` only says where it is.
  if (name === 'command' && args[0]?.toLowerCase() === '-v') return [];
  const valued = WRAPPERS.get(name);
  const inner = valued ? afterOptions(args, valued) : words.slice(findActionStart(words) || words.length);
  return [name, ...(await launchedBy(inner, depth + 1))];
}

async function programsIn(text: string, depth: number): Promise<string[]> {
  const commands = await withSyntax(text, (root) =>
    root
      .descendantsOfType('command')
      .map((command) => [...command.childrenForFieldName('name'), ...command.childrenForFieldName('argument')])
      .map((nodes) => nodes.map((node) => readWord(node.text)?.text ?? node.text.replaceAll('"', ''))),
  );
  return (await Promise.all((commands ?? []).map((words) => launchedBy(words, depth)))).flat();
}

/**
 * Which of `programs` a command line starts: directly, or through a wrapper, a substitution, `sh -c` or `npx`.
 * Mentioning one, as `which codex` does, is not starting it. This guides an agent; it cannot stop a determined one.
 */
export async function launchedProgram<Name extends string>(
  text: string,
  programs: readonly Name[],
): Promise<Name | undefined> {
  const launched = await programsIn(text, 0);
  return programs.find((name) => launched.includes(name));
}
