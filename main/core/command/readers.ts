import type { Word } from './word';

/** How much of a path a program shows: `names` and `listing` never open a file; `listing` and `tree` go down folders. */
export type Sight = 'names' | 'listing' | 'contents' | 'tree';

export interface Reading {
  paths: Word[];
  sight: Sight;
}

/** Only options that mean the same, or nothing, to the GNU and BSD programs. Any that is not listed is unsafe. */
interface Options {
  flags?: string;
  valued?: string;
  /** Long options, apart by spaces. One that ends in `=` takes a value. */
  long?: string;
}

interface Arguments {
  given: Set<string>;
  operands: Word[];
  /** Options after the first operand, which BSD programs take for file names. */
  late: Word[];
}

/** What a program reads when given these arguments. Null if it might do anything else. */
type Reader = (args: Word[]) => Reading | null;

const DIGITS = '0123456789';
const NOTHING: Reading = { paths: [], sight: 'names' };
const HERE: Word = { text: '.', glob: false };

const consistsOf = (text: string, chars: string): boolean => [...text].every((char) => chars.includes(char));

function splitArguments(args: Word[], { flags = '', valued = '', long = '' }: Options): Arguments | null {
  const found: Arguments = { given: new Set(), operands: [], late: [] };
  const longNames = long.split(' ');
  let optionsEnded = false;
  let valueIsNext = false;
  for (const word of args) {
    const { text, glob } = word;
    if (!valueIsNext && (optionsEnded || text === '-' || !text.startsWith('-'))) {
      found.operands.push(word);
      continue;
    }
    if (found.operands.length > 0) found.late.push(word);
    // Whatever `--include=*.ts` expands to is still that option.
    if (glob && (valueIsNext || !text.startsWith('--'))) return null;
    if (valueIsNext) valueIsNext = false;
    else if (text === '--') optionsEnded = true;
    else if (text.startsWith('--')) {
      const name = text.slice(2, text.indexOf('=') + 1 || undefined);
      valueIsNext = !longNames.includes(name);
      if (valueIsNext && !longNames.includes(`${name}=`)) return null;
      found.given.add(name);
    } else {
      for (let at = 1; at < text.length; at++) {
        const letter = text.charAt(at);
        found.given.add(letter);
        if (flags.includes(letter)) continue;
        if (!valued.includes(letter)) return null;
        valueIsNext = at === text.length - 1;
        break;
      }
    }
  }
  return valueIsNext ? null : found;
}

function withOptions(options: Options, read: (args: Arguments) => Reading | null): Reader {
  return (args) => {
    const split = splitArguments(args, options);
    return split && read(split);
  };
}

function onFiles(options: Options, sight: Sight = 'contents'): Reader {
  return withOptions(options, ({ operands, late }) => ({ paths: [...operands, ...late], sight }));
}

function onText(options: Options, accepts: (operand: string) => boolean = () => true): Reader {
  return withOptions(options, ({ operands }) =>
    operands.every(({ text, glob }) => !glob && accepts(text)) ? NOTHING : null,
  );
}

const alone = (flags = ''): Reader => onText({ flags }, () => false);
const orHere = (paths: Word[]): Word[] => (paths.length > 0 ? paths : [HERE]);

function searcher(options: Options, descends: (given: Set<string>) => boolean): Reader {
  return withOptions(options, ({ given, operands, late }) => {
    const patternIsOperand = !given.has('e') && !given.has('files');
    if (patternIsOperand && operands[0]?.glob) return null;
    const files = operands.slice(patternIsOperand ? 1 : 0);
    if (!descends(given)) return { paths: [...files, ...late], sight: 'contents' };
    return { paths: [...orHere(files), ...late], sight: given.has('files') ? 'listing' : 'tree' };
  });
}

const FIND_WORDS = '( ) ! -a -o -and -or -not -print -print0 -prune -empty'.split(' ');
const FIND_TESTS = '-name -iname -path -ipath -type -maxdepth -mindepth -size -mtime -mmin'.split(' ');

const find: Reader = (args) => {
  const start = args.findIndex(({ text }) => text.startsWith('-') || FIND_WORDS.includes(text));
  const paths = start < 0 ? args : args.slice(0, start);
  const expression = args.slice(paths.length);
  if (args.some(({ glob }) => glob)) return null;
  for (let at = 0; at < expression.length; at++) {
    const text = expression[at]?.text ?? '';
    if (FIND_TESTS.includes(text)) at++;
    else if (!FIND_WORDS.includes(text)) return null;
  }
  return { paths: orHere(paths), sight: 'listing' };
};

// Only `sed -n 10,20p`: other scripts can write files and run programs.
const sed = withOptions({ flags: 'n' }, ({ operands: [script, ...files], late }) =>
  script?.text.endsWith('p') && consistsOf(script.text.slice(0, -1), `${DIGITS},$`)
    ? { paths: [...files, ...late], sight: 'contents' }
    : null,
);

const ls = withOptions(
  { flags: '1AaCdFGhilnpRrSst', long: 'all almost-all human-readable color color= group-directories-first' },
  ({ given, operands, late }) => ({
    paths: [...orHere(operands), ...late],
    sight: given.has('R') ? 'listing' : 'names',
  }),
);

// A second operand is where it writes.
const uniq = withOptions({ flags: 'cdiu' }, ({ operands, late }) =>
  operands.length + late.length > 1 || operands[0]?.glob ? null : { paths: operands, sight: 'contents' },
);

const ends = onFiles({ flags: `qv${DIGITS}`, valued: 'nc', long: 'lines= bytes=' });
const SEARCH_LONG = 'line-number ignore-case count files-with-matches fixed-strings invert-match word-regexp';

/** Bash runs these itself, whatever is on the PATH. */
export const BUILTINS: ReadonlyMap<string, Reader> = new Map(
  Object.entries<Reader>({
    echo: (args) => (args.some(({ glob }) => glob) ? null : NOTHING),
    // `-v` and `%n` set variables, so a format may hold no conversion but `%s`.
    printf: (args) => {
      const format = args[0]?.text ?? '-';
      const unsafe = format.startsWith('-') || format.replaceAll('%s', '').includes('%');
      return unsafe || args.some(({ glob }) => glob) ? null : NOTHING;
    },
    pwd: alone('LP'),
    true: alone(),
    false: alone(),
  }),
);

export const PROGRAMS: ReadonlyMap<string, Reader> = new Map(
  Object.entries<Reader>({
    whoami: alone(),
    id: alone('Ggnru'),
    uname: alone('amnprsv'),
    hostname: alone('s'),
    nproc: alone(),
    // Any other operand sets the clock.
    date: onText({ flags: 'Ru' }, (operand) => operand.startsWith('+')),
    which: onText({ flags: 'a' }, (operand) => !operand.includes('/')),
    basename: onText({}),
    dirname: onText({}),
    tr: onText({ flags: 'cds' }),
    ls,
    find,
    stat: onFiles({}, 'names'),
    du: withOptions({ flags: 'achkms', valued: 'd', long: 'max-depth=' }, ({ operands, late }) => ({
      paths: [...orHere(operands), ...late],
      sight: 'listing',
    })),
    cat: onFiles({ flags: 'AbEensTtv' }),
    head: ends,
    tail: ends,
    wc: onFiles({ flags: 'cLlmw' }),
    nl: onFiles({ valued: 'bw' }),
    cut: onFiles({ flags: 's', valued: 'bcdf' }),
    sort: onFiles({ flags: 'bfhnrsuV', valued: 'kt' }),
    uniq,
    sed,
    cmp: onFiles({ flags: 'ls' }),
    diff: onFiles({ flags: 'Bbiqsuw', valued: 'U' }),
    md5sum: onFiles({}),
    sha256sum: onFiles({}),
    grep: searcher(
      {
        flags: 'acEFHhIiLlnoPqrsvwx',
        valued: 'ABCem',
        long: `${SEARCH_LONG} recursive extended-regexp color color= include= exclude= exclude-dir=`,
      },
      (given) => given.has('r') || given.has('recursive'),
    ),
    rg: searcher(
      {
        flags: 'acFHIilNnoPqSsUuvwx',
        valued: 'ABCegmTt',
        long: `${SEARCH_LONG} files hidden no-ignore no-heading smart-case json color= glob= type= max-count=`,
      },
      () => true,
    ),
  }),
);
