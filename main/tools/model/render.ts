import { plural } from '../../../shared/model/text';

/** Each method's result has been typed by its own tool; a renderer names only the fields that it lays out itself. */
type Renderer = (result: never) => string;

interface Entry {
  name?: string;
  path: string;
  type: string;
  size?: number;
}

interface Ending {
  exitCode?: number | null;
  signal?: string | null;
}

function lines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n');
}

/** Whatever a renderer did not lay out, so that no field (`truncated`, `withheld`, a note) is lost. Empty ones go. */
function remarks(fields: object): string {
  const said = Object.entries(fields).filter(([, value]) =>
    Array.isArray(value) ? value.length : value || value === 0,
  );
  return lines(
    ...said.map(([name, value]) => `[${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}]`),
  );
}

function ending({ exitCode, signal }: Ending): string {
  return typeof exitCode === 'number'
    ? `[exit code: ${exitCode}]`
    : signal
      ? `[exit code: none, ended by ${signal}]`
      : '';
}

function body(text: string | undefined): string | undefined {
  return text?.endsWith('\n') ? text.slice(0, -1) : text;
}

function listing(entries: Entry[]): string {
  const line = ({ name, path, type, size }: Entry): string =>
    (name ?? path) + (type === 'dir' ? '/' : type === 'symlink' ? ' (link)' : size === undefined ? '' : `\t${size}`);
  return entries.map(line).join('\n') || '[Nothing found]';
}

function command(result: Ending & { stdout: string; stderr: string; ok: unknown; durationMs: unknown }): string {
  const { stdout, stderr, exitCode, signal, ok: _ok, durationMs: _durationMs, ...rest } = result;
  const status = ending({ exitCode, signal }) || '[exit code: none]';
  return lines(body(stdout), stderr && `[stderr]\n${body(stderr)}`, remarks(rest), status);
}

/** For a result that is one long text and some facts about it. */
function around(field: string): Renderer {
  return ({ [field]: text, exitCode, signal, ...rest }: Record<string, string> & Ending) =>
    lines(body(text), remarks(rest), ending({ exitCode, signal })) || '[Nothing]';
}

function matches({ matches, ...rest }: { matches: { path: string; line: number; text: string }[] }): string {
  const found = matches.map(({ path, line, text }) => `${path}:${line}:${text}`).join('\n');
  return lines(found || '[No matches]', remarks(rest));
}

const screen = around('screen');

const RENDERERS: Record<string, Renderer | undefined> = {
  'fs.write': ({ path, size }: Entry) => `Wrote ${plural(size ?? 0, 'byte')} to ${path}`,
  'fs.edit': ({ path, replacements, diff }: { path: string; replacements: number; diff: string }) =>
    lines(`Made ${plural(replacements, 'replacement')} in ${path}`, body(diff)),
  'fs.list': ({ entries, ...rest }: { entries: Entry[] }) => lines(listing(entries), remarks(rest)),
  'fs.tree': ({ entries, ...rest }: { entries: Entry[] }) => lines(listing(entries), remarks(rest)),
  'search.files': ({ files, ...rest }: { files: Entry[] }) => lines(listing(files), remarks(rest)),
  'search.grep': matches,
  'shell.exec': command,
  'git.status': around('status'),
  'git.diff': around('diff'),
  'job.wait': around('output'),
  'job.output': around('output'),
  'terminal.open': screen,
  'terminal.send': screen,
  'terminal.wait': screen,
  'terminal.key': screen,
  'terminal.snapshot': screen,
  'net.http': ({ json: _parsed, ...reply }: { json: unknown }) => around('body')(reply as never),
};

/** A method's whole result as text. Code and output stay as they are, because JSON escapes make a model misquote them. */
export function render(method: string, result: unknown): string {
  return RENDERERS[method]?.(result as never) ?? JSON.stringify(result);
}
