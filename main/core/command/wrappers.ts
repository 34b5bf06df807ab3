import { posix } from 'node:path';

/** Programs that run the command in their arguments, each with its options that take a value. */
export const WRAPPERS: ReadonlyMap<string, string[]> = new Map(
  Object.entries({
    builtin: '',
    busybox: '',
    caffeinate: '-t -w',
    command: '',
    doas: '-u -C',
    env: '-u -C --unset --chdir',
    exec: '-a',
    ionice: '-c -n',
    nice: '-n',
    nohup: '',
    setsid: '',
    stdbuf: '-i -o -e',
    sudo: '-u -g -C -D -h -p --user --group',
    time: '-f -o',
    timeout: '-k -s --kill-after --signal',
    watch: '-n',
    xargs: '-a -d -E -I -L -n -P -s',
  }).map(([name, options]) => [name, options.split(' ')]),
);

export const SHELLS: ReadonlySet<string> = new Set('sh bash dash zsh ksh fish csh tcsh pwsh powershell cmd'.split(' '));

/** Builtins that run text as code, or change what later commands mean. */
const CHANGES_THE_SHELL = new Set(
  `. source eval trap alias hash enable set shopt export declare typeset local readonly unset let read mapfile readarray
   getopts printf test cd pushd popd compgen fc jobs wait`.split(/\s+/),
);

const FIND_ACTIONS = ['-exec', '-execdir', '-ok', '-okdir'];

/** A program's name, however its path is spelled. */
export function programName(word: string): string {
  const { name, base, ext } = posix.parse(word.replaceAll('\\', '/').toLowerCase());
  return ['.exe', '.cmd', '.bat', '.ps1'].includes(ext) ? name : base;
}

/** Where the command that `find` would run begins among its words. Zero if it runs none. */
export function findActionStart(words: string[]): number {
  return programName(words[0] ?? '') === 'find' ? words.findIndex((word) => FIND_ACTIONS.includes(word)) + 1 : 0;
}

/** Whether a command's first words say too little about what it runs for a prefix rule to cover it. */
export function hidesWhatItRuns(words: string[]): boolean {
  const name = programName(words[0] ?? '');
  return WRAPPERS.has(name) || SHELLS.has(name) || CHANGES_THE_SHELL.has(name) || findActionStart(words) > 0;
}
