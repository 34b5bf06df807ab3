import { existsSync, type Stats } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { AppAction, AppId, AppStatus } from '../../../shared/owner/apps';
import { failure, messageOf } from '../../../shared/rpc/errors';
import { diffOf } from '../../core/text/diff';
import { encode, formOf, isDecodable, textOf } from '../../core/text/encoding';
import { statIfPresent, writeAtomically } from '../../os/change-files';
import { isMissing } from '../../os/errno';
import { withFile } from '../../os/open-file';
import { cliInvocation } from '../../os/self';
import { type App, appOf } from './catalog';
import { type ConfigFormat, ENTRY, isTable, type Table } from './format';

// Claude Code's file holds its history too, and reaches tens of megabytes.
const MAX_FILE_BYTES = 128 * 1024 * 1024;
// Codex's enabled_tools, default_tools_approval_mode, tool_timeout_sec and the like.
const LIMITS = /tool|timeout/i;

/** Homebrew and Snap keep Node in a folder named for its version, which their next upgrade removes. */
export function lastingPath(program: string): string {
  const linked = program
    .replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/')
    .replace(/^\/snap\/([^/]+)\/\d+\//, '/snap/$1/current/');
  return existsSync(linked) ? linked : program;
}

/** How an app starts `gangway mcp`. Apps pass on few variables, so the entry names the data folder itself. */
export function relayEntry(name: string, dataFolder: string): { command: string; args: string[]; env: Table } {
  const { command, args, env } = cliInvocation('mcp', '--name', name);
  return { command: lastingPath(command), args, env: { ...env, GANGWAY_HOME: dataFolder } };
}

/** Gangway's entry and all else, as plain data that can be compared. */
function split({ key, parse }: ConfigFormat, text: string): { entry: unknown; rest: unknown } {
  const { [key]: servers = {}, ...others } = structuredClone(parse(text));
  if (!isTable(servers)) throw new Error(`its "${key}" is not a table of servers`);
  const { [ENTRY]: entry, ...otherServers } = servers;
  return { entry, rest: [others, otherServers] };
}

/** What the owner added to an earlier entry stays. Of one for HTTP, only the limits do: apps refuse a mix of the two. */
function merged(old: unknown, wanted: Table): Table {
  if (!isTable(old)) return wanted;
  if (!('command' in old))
    return { ...wanted, ...Object.fromEntries(Object.entries(old).filter(([key]) => LIMITS.test(key))) };
  const { ELECTRON_RUN_AS_NODE: _stale, ...env } = isTable(old.env) ? old.env : {};
  return { ...old, ...wanted, env: { ...env, ...(wanted.env as Table) } };
}

/** The text with that entry, or with none. The result is parsed again, and given only if nothing else has changed. */
export function withEntry(format: ConfigFormat, text: string, wanted: Table | undefined): string {
  const before = split(format, text);
  const entry = wanted && merged(before.entry, wanted);
  if (isDeepStrictEqual(before.entry, entry)) return text;
  const bare = before.entry === undefined ? text : format.remove(text);
  const edited = entry ? format.add(bare, entry) : bare;
  try {
    if (isDeepStrictEqual(split(format, edited), { entry, rest: before.rest })) return edited;
  } catch {
    // The cause is the same as for a wrong result.
  }
  throw new Error(`its "${format.key}" is repeated or written inline, so it has to be edited by hand`);
}

/** One app's settings file, as it is now. */
export class AppSetup {
  readonly app: App;

  constructor(
    private readonly id: AppId,
    private readonly dataFolder: string,
    shell?: NodeJS.ProcessEnv,
  ) {
    this.app = appOf(id, shell);
  }

  async status(revoked: boolean): Promise<AppStatus> {
    const { name, path, trace, format } = this.app;
    const about = { id: this.id, name, path };
    if (!existsSync(trace)) return { ...about, state: 'not-found' };
    try {
      const { entry } = await this.reading((text) => split(format, text));
      if (entry === undefined) return { ...about, state: 'available' };
      const current = isDeepStrictEqual(entry, merged(entry, this.entry()));
      return { ...about, state: revoked ? 'revoked' : current ? 'connected' : 'outdated' };
    } catch (error) {
      return { ...about, state: 'unreadable', problem: messageOf(error) };
    }
  }

  async preview(action: AppAction): Promise<string> {
    const { old, bytes } = await this.change(action);
    return bytes ? diffOf(basename(this.app.path), old, bytes) : '';
  }

  async apply(action: AppAction): Promise<void> {
    const { bytes, stats } = await this.change(action);
    if (!bytes) return;
    const path = await this.realPath();
    await mkdir(dirname(path), { recursive: true });
    // Apps go on to keep keys in these files.
    await writeAtomically(path, bytes, { old: stats, mode: stats ? undefined : 0o600 });
  }

  private entry(): Table {
    const { name, extras } = this.app;
    return { ...relayEntry(name, this.dataFolder), ...extras };
  }

  /** No `bytes` if the file would stay as it is. */
  private change(action: AppAction): Promise<{ old: Buffer | null; stats: Stats | null; bytes?: Buffer }> {
    return this.reading((text, old, stats) => {
      const edited = withEntry(this.app.format, text, action === 'add' ? this.entry() : undefined);
      const form = formOf(old ?? Buffer.alloc(0));
      return edited === text ? { old, stats } : { old, stats, bytes: Buffer.concat([form.bom, encode(edited, form)]) };
    });
  }

  /** Settings are often a link into a repository of dotfiles, and the link must stay one. */
  private realPath(): Promise<string> {
    return realpath(this.app.path).catch((error: unknown) => {
      if (isMissing(error)) return this.app.path;
      throw error;
    });
  }

  private async reading<Result>(
    work: (text: string, old: Buffer | null, stats: Stats | null) => Result,
  ): Promise<Result> {
    try {
      const path = await this.realPath();
      const stats = await statIfPresent(path);
      if (!stats) return work('', null, null);
      if (stats.isSymbolicLink()) throw new Error('it is a link to a file that does not exist');
      const old = await withFile(path, (file) => {
        if (file.stats.size > MAX_FILE_BYTES) throw new Error('it is larger than 128 MiB');
        return file.read();
      });
      if (!isDecodable(old, formOf(old))) throw new Error('it is not UTF-8 text');
      return work(textOf(old), old, stats);
    } catch (error) {
      throw failure('bad_config', `Cannot edit ${this.app.path}: ${messageOf(error)}. Nothing was changed.`);
    }
  }
}
