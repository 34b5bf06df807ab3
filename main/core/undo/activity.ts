import { dirname } from 'node:path';
import type { Effect } from '../../../shared/model/effect';
import { isWithin } from '../../os/folders';
import type { Difference, Spot } from './mirror';
import { NamedPaths } from './named-paths';
import { repositoryOf } from './version';

/** Whose work it is, and where it may change things. It is stored while the work runs, in case the host dies. */
export interface Scope {
  callId: number;
  agentId: string;
  workspace?: string;
  /** Whole workspace folders, for a command. */
  roots: string[];
  /** Or just these paths and what is below them, for a file tool. */
  spots: Spot[];
}

/** Work by an agent, to which changes are credited while it lasts. */
export class Activity {
  /** The call has been answered, and what it started runs on. */
  inBackground = false;
  /** Settles once its last changes are on record. */
  ended: Promise<void> | undefined;
  /** Hears of each change that is beyond doubt this work's own. */
  onOwnChange: ((difference: Difference) => void) | undefined;
  private readonly claimed: Set<string>;
  private unclaimed: string | undefined;
  private named: NamedPaths | undefined;
  private briefUntil = -Infinity;
  private endingAt: number | undefined;

  constructor(
    readonly scope: Scope,
    private readonly effects: Effect[] = [],
  ) {
    this.claimed = new Set(scope.spots.map(({ path }) => path));
  }

  start(briefMs: number): void {
    this.briefUntil = performance.now() + briefMs;
  }

  beginToEnd(): void {
    this.endingAt ??= performance.now();
  }

  get ending(): boolean {
    return this.endingAt !== undefined;
  }

  get isBrief(): boolean {
    return (this.endingAt ?? performance.now()) < this.briefUntil;
  }

  claimLater(path: string): () => void {
    this.unclaimed = path;
    return () => (this.unclaimed = undefined);
  }

  claims(path: string): boolean {
    if (this.claimed.size === 0 || path === this.unclaimed) return false;
    for (let above = path; !this.claimed.has(above); above = dirname(above)) if (above === dirname(above)) return false;
    return true;
  }

  explains({ path, old }: Difference): boolean {
    return (this.named ??= new NamedPaths(this.effects)).explain(path, !old);
  }

  reaches(path: string): boolean {
    return this.scope.roots.some((root) => isWithin(root, path));
  }
}

function likeliest(activities: Activity[]): Activity | undefined {
  return activities.find(({ ending }) => ending) ?? activities.at(-1);
}

/**
 * The system does not say who changed a file, so it goes by who was at work there: a file tool that named it,
 * else a command that someone is waiting for, else one in the background. With nobody at work it was the owner.
 * The owner can save at any moment, so a command is sure of a change only if it named that path and was soon over.
 */
export function credit(difference: Difference, open: Activity[]): { activity: Activity; unsure: boolean } | undefined {
  const { path } = difference;
  const claimant = likeliest(open.filter((activity) => activity.claims(path)));
  if (claimant) return { activity: claimant, unsure: claimant.inBackground };
  const near = open.filter((activity) => activity.reaches(path));
  const awaited = near.filter((one) => !one.inBackground || (one.ending && one.isBrief));
  const activity = likeliest(awaited) ?? likeliest(near);
  if (!activity) return undefined;
  const { agentId } = activity.scope;
  // Agents in separate worktrees still share one repository.
  const rivals = (repositoryOf(path) ? near : awaited).some(({ scope }) => scope.agentId !== agentId);
  return { activity, unsure: awaited.length === 0 || !activity.isBrief || rivals || !activity.explains(difference) };
}
