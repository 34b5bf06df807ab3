import { StringDecoder } from 'node:string_decoder';
import { failure, invalidParam } from '../../../shared/rpc/errors';
import { Capture } from '../../os/capture';
import type { Launcher } from '../../os/launcher';
import { waitFor } from '../../os/run';
import type { RipgrepPattern } from './pattern';
import { findRipgrep } from './program';

export interface Search {
  pattern: RipgrepPattern;
  ignoreCase: boolean;
  /** A real folder, and what to search there: `.` or a file's name. */
  folder: string;
  target: string;
  /** Globs to leave out. */
  skip: string[];
  signal: AbortSignal;
}

export interface Finds {
  /** Return false to end the search. */
  line(path: string, line: number, text: string): boolean;
  binary(path: string): void;
}

const TIMEOUT_MS = 60_000;
// Far more than a result shows, so that a secret which straddles that cut is still whole when it is masked.
const MAX_COLUMNS = 4000;
const BINARY_MATCH = /^(.*): binary file matches \(found "\\0" byte around offset \d+\)$/s;

const FIXED_OPTIONS =
  '--no-config --no-ignore --hidden --binary --null --with-filename --line-number --no-heading --color=never --path-separator=/ --max-columns-preview --no-mmap';

/** Runs ripgrep until it ends or `finds` has had enough. Gives what it could not search. */
export async function ripgrep(
  launcher: Launcher,
  { pattern, ignoreCase, folder, target, skip, signal }: Search,
  finds: Finds,
): Promise<{ timedOut: boolean; errors: string[] }> {
  const file = await findRipgrep();
  const args = [
    ...FIXED_OPTIONS.split(' '),
    `--max-columns=${MAX_COLUMNS}`,
    ...skip.map((glob) => `--glob=!${glob}`),
    ...(ignoreCase ? ['--ignore-case'] : []),
    ...(pattern.seesReturns ? [] : ['--crlf']),
    ...(pattern.needsPcre ? ['--pcre2'] : []),
    `--regexp=${pattern.source}`,
    `./${target}`,
  ];

  const errors = new Capture(16_384);
  const decoder = new StringDecoder();
  let unread = '';
  let enough = false;
  const { promise: hadEnough, resolve: sayEnough } = Promise.withResolvers<void>();

  const child = launcher.start({ owner: 'host', file, args, cwd: folder, env: {}, brief: true }, (stream, chunk) => {
    if (stream === 'stderr') return errors.add(chunk);
    if (enough) return;
    unread += decoder.write(chunk);
    let start = 0;
    for (let end = unread.indexOf('\n'); end >= 0 && !enough; end = unread.indexOf('\n', end + 1)) {
      const record = unread.slice(start, end);
      const nul = record.indexOf('\0');
      const binary = nul < 0 ? BINARY_MATCH.exec(record.trimEnd())?.[1] : undefined;
      // With neither, this line feed was part of a file's name.
      if (nul < 0 && !binary) continue;
      start = end + 1;
      const path = (binary ?? record.slice(0, nul)).replace(/^(\.\/)+/, '');
      const colon = record.indexOf(':', nul);
      if (binary) finds.binary(path);
      else enough = !finds.line(path, Number(record.slice(nul + 1, colon)), record.slice(colon + 1).replace(/\r$/, ''));
    }
    unread = unread.slice(start);
    if (!enough) return;
    sayEnough();
    child.stop();
  });

  const exit = await Promise.race([hadEnough, waitFor(child, { timeoutMs: TIMEOUT_MS, signal })]);
  const lines = errors.bytes().toString().split('\n').filter(Boolean);
  if (exit?.exitCode === 2 && !lines[0]?.startsWith('rg: ./')) {
    throw invalidParam('pattern', (lines.findLast((line) => line.startsWith('error')) ?? lines[0] ?? '').slice(0, 300));
  }
  if (exit?.signal && !exit.timedOut) throw failure('failed', `The search was ended by ${exit.signal}.`);
  return { timedOut: exit?.timedOut ?? false, errors: lines.map((line) => line.replace(/^rg: (\.\/)+/, '')) };
}
