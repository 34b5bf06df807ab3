import { join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { Caller } from '../../core/caller';
import { outerRepository } from '../../core/outer-repository';
import { textOf } from '../../core/text/encoding';
import { diskAt } from '../../os/disk';
import { foldersDown, isWithin } from '../../os/folders';
import { withFile } from '../../os/open-file';
import { Pace } from '../../os/pace';
import type { Entry } from '../../os/tree/live-tree';
import type { Services } from '../services';
import { trackedPaths } from './tracked';

/** The rules of one file, and the length of its folder's path below the top. */
interface Layer {
  rules: Pick<Ignore, 'test'>;
  start: number;
}

const MAX_FILE_BYTES = 256 * 1024;
const MAX_NAMED = 20;
// The library remembers every path that it has judged.
const MAX_REMEMBERED = 300_000;
const NEW_RULES_WEIGHT = 100;
const EVERYTHING = { test: () => ({ ignored: true, unignored: false }) };

// By a file's text, which is read at every search, so that what is remembered cannot be out of date.
const parsed = new Map<string, Ignore>();
let judged = 0;

/** None from a link, which git does not follow either. */
async function rulesIn(path: string): Promise<Ignore | undefined> {
  const text = await withFile(path, (file) => (file.stats.size > MAX_FILE_BYTES ? Buffer.of() : file.read())).then(
    textOf,
    () => '',
  );
  if (!text) return undefined;
  if (judged > MAX_REMEMBERED) {
    parsed.clear();
    judged = 0;
  }
  let rules = parsed.get(text);
  if (!rules) {
    judged += NEW_RULES_WEIGHT;
    parsed.set(
      text,
      (rules = ignore({ ignorecase: process.platform !== 'linux', allowRelativePaths: true }).add(text)),
    );
  }
  return rules;
}

/** What git ignores below one folder. Paths are relative to that folder, and a folder's ends in `/`. */
export class Ignores {
  /** The first few that were left out, so that the caller can ask for them. */
  readonly named: string[] = [];
  /** For each folder that was entered, the rules that hold there, the strongest first. */
  private layers = new Map<string, Layer[]>();
  /** Each file that was asked for its rules. */
  private readonly sources = new Map<string, Ignore | undefined>();
  /** Those of them that lie above the folder. */
  private outerSources = '';

  private constructor(
    private readonly top: string,
    /** The folder's own path below the top. */
    private readonly base: string,
    /** No rule applies to these. */
    readonly tracked: ReadonlySet<string> | undefined,
    /** The length of the path below the top at which `tracked` starts. */
    private readonly trackedFrom: number,
  ) {}

  static async below(folder: string, caller: Caller, services: Services): Promise<Ignores> {
    const { workspace, isolated } = caller;
    const home = workspace.homes.find((one) => isWithin(one, folder)) ?? folder;
    const top = (isolated ? undefined : outerRepository(home)?.top) ?? home;
    const innerOf = (path: string): string => (path === top ? '' : `${relative(top, path).replaceAll(sep, '/')}/`);
    const [repository] = home === workspace.root ? await diskAt(top).lstatEach([join(top, '.git')]) : [];
    const tracked = repository && (await trackedPaths(caller, services));
    const ignores = new Ignores(top, innerOf(folder), tracked, innerOf(home).length);
    for (const above of foldersDown(top, folder).slice(0, -1)) {
      const [git] = await diskAt(above).lstatEach([join(above, '.git')]);
      await ignores.load(innerOf(above), git !== undefined, true);
    }
    ignores.outerSources = [...ignores.sources.keys()].sort().join('\0');
    return ignores;
  }

  /** In place of entering the very folders that `earlier` entered. False if any rule, or what git tracks, has changed. */
  async takeOver(earlier: Ignores): Promise<boolean> {
    if (earlier.tracked !== this.tracked || earlier.top !== this.top || earlier.outerSources !== this.outerSources)
      return false;
    const pace = new Pace();
    for (const [path, rules] of earlier.sources) {
      if (pace.due) await pace.rest();
      if ((await rulesIn(path)) !== rules) return false;
    }
    this.layers = earlier.layers;
    return true;
  }

  /** Call it for each folder before asking about its entries. */
  readonly enter = (inner: string, entries: Entry[]): Promise<void> | void => {
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    const folder = this.base + inner;
    // It is entered only for the sake of what is tracked there.
    if (inner && !has('.git') && this.matches(folder))
      return void this.layers.set(folder, [{ rules: EVERYTHING, start: 0 }]);
    return this.load(folder, has('.git'), has('.gitignore'));
  };

  /** Keeps the name of what it leaves out. */
  leavesOut(inner: string): boolean {
    const path = this.base + inner;
    if (!this.matches(path) || this.tracked?.has(path.slice(this.trackedFrom).replace(/\/$/, ''))) return false;
    if (this.named.length < MAX_NAMED) this.named.push(inner);
    return true;
  }

  private matches(path: string): boolean {
    for (const { rules, start } of this.layersAbove(path)) {
      judged++;
      const { ignored, unignored } = rules.test(path.slice(start));
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  private layersAbove(path: string): Layer[] {
    for (let folder = path; folder;) {
      folder = folder.slice(0, folder.lastIndexOf('/', folder.length - 2) + 1);
      const layers = this.layers.get(folder);
      if (layers) return layers;
    }
    return [];
  }

  private load(folder: string, isRepository: boolean, hasRules: boolean): Promise<void> | void {
    // A file that ignores a folder which is searched all the same, being named or let back in, has no say there.
    const outer = isRepository
      ? []
      : this.layersAbove(folder).filter(({ rules, start }) => !rules.test(folder.slice(start)).ignored);
    this.layers.set(folder, outer);
    const files = [...(hasRules ? ['.gitignore'] : []), ...(isRepository ? ['.git/info/exclude'] : [])];
    if (files.length === 0) return;
    const read = async (path: string): Promise<Layer[]> => {
      const rules = await rulesIn(path);
      this.sources.set(path, rules);
      return rules ? [{ rules, start: folder.length }] : [];
    };
    return Promise.all(files.map((name) => read(join(this.top, folder, name)))).then((found) => {
      this.layers.set(folder, [...found.flat(), ...outer]);
    });
  }
}
