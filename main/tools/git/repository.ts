import { type Effect, isConfined } from '../../../shared/model/effect';
import type { Caller } from '../../core/caller';
import type { Venue } from '../../core/sandbox/venue';
import type { Services } from '../services';
import { Config, NO_HOOKS, NO_SIGNERS, plainlyHasNoFilters, type Verb } from './config';
import { findLayout, type Layout } from './layout';
import { Git } from './runner';

export interface Repository {
  /** For looking. Outside the sandbox it runs no program that the repository names. */
  git: Git;
  prefix: string;
}

export interface Reader extends Repository {
  /** Options for comparing files. Outside the sandbox they keep git out of submodules, whose configs are their own. */
  submodules: string[];
}

export interface Change {
  /** A command effect, if hooks or the repository's filters would run. */
  effects: Effect[];
  /** `writer` runs those programs and no others. */
  open(): Promise<Repository & { writer: Git }>;
}

async function gitIn(venue: Venue, caller: Caller): Promise<Git> {
  return Git.at(await venue.enter(), caller);
}

function fitsSandbox({ contained, commonFolder }: Layout, caller: Caller, { sandboxes }: Services): boolean {
  return contained || sandboxes.showsGitFolder(caller, commonFolder);
}

/** `git` runs outside the sandbox, and is only set up for whoever needs it. */
export async function survey(
  caller: Caller,
  { sandboxes }: Services,
): Promise<{ outside: Venue; git(): Promise<Git>; layout: Layout }> {
  const outside = await sandboxes.venueFor(caller, { sandbox: false, overlay: {} });
  let made: Promise<Git> | undefined;
  const restrained = (): Promise<Git> => (made ??= gitIn(outside, caller).then((git) => git.restrained()));
  const layout = await findLayout(restrained, caller.workspace);
  return { outside, git: async () => (await restrained()).with([], layout.pins), layout };
}

/**
 * `files` says that the work compares files with the index, which is when filters run. `secret` says that it needs a
 * secret file, which the sandbox hides.
 */
export async function openRepository(
  caller: Caller,
  services: Services,
  { files = false, secret = false } = {},
): Promise<Reader> {
  const surveyed = await survey(caller, services);
  const { prefix, commonFolder, pins } = surveyed.layout;
  const venue = await services.sandboxes.venueFor(caller, { overlay: {} });
  const inside = !secret && isConfined(venue.confinement) && fitsSandbox(surveyed.layout, caller, services);
  const git = inside ? (await (await gitIn(venue, caller)).restrained()).with([], pins) : await surveyed.git();
  const mayFilter = files && !inside && !(await plainlyHasNoFilters(commonFolder));
  const filters = mayFilter ? (await Config.read(git)).withoutFilters : [];
  return {
    git: git.with([NO_HOOKS, ...NO_SIGNERS, ...filters]),
    prefix,
    submodules: inside ? [] : ['--ignore-submodules=dirty'],
  };
}

/** Finds out where staging or committing would run, and what else would run with it. */
export async function planChange(
  verb: Verb,
  caller: Caller,
  services: Services,
  { secret = false } = {},
): Promise<Change> {
  const { workspace } = caller;
  const surveyed = await survey(caller, services);
  const { outside, layout } = surveyed;
  const git = await surveyed.git();
  const config = await Config.read(git);
  const programs = await config.programsFor(verb, git, workspace);
  const usual = await services.sandboxes.venueFor(caller, { overlay: {} });
  // Signing keys are out of the sandbox's sight too.
  const fits = fitsSandbox(layout, caller, services) && !secret && !(verb === 'commit' && config.signsCommits);
  const venue = fits && usual.confinement === 'writable' ? usual : outside;
  const text = `git ${verb} # runs ${programs.join(', ').replaceAll('\n', ' ')}`;
  const command: Effect = { kind: 'command', text, cwd: workspace.root, parts: null, readOnly: false, env: {} };
  return {
    effects: programs.length > 0 ? venue.mark([command]) : [],
    async open() {
      // Hooks inherit git's variables, so they get a git with none of the restraints.
      const free = await gitIn(venue, caller);
      const restrained = (await free.restrained()).with([NO_HOOKS, ...config.withoutFilters], layout.pins);
      return { git: restrained, writer: programs.length > 0 ? free : restrained, prefix: layout.prefix };
    },
  };
}
