import { randomBytes } from 'node:crypto';
import { oneLine } from '../../../shared/model/text';
import { failure, messageOf, refusal } from '../../../shared/rpc/errors';
import type { CallerSource } from '../../core/caller';
import { setAlarm } from '../../os/alarm';
import type { Probe, Reading, StoredWatch, WatchStore } from '../../store/watches';
import type { Conversations } from '../conversations';
import type { AgentServices } from '../runner';

export type NewWatch = Pick<StoredWatch, 'conversationId' | 'subject' | 'minutes' | 'target' | 'rights'> & {
  days: number;
};

export const MAX_WATCH_DAYS = 7;
const MAX_PER_CONVERSATION = 20;
const MINUTE_MS = 60_000;
// One failure is usually a network that is not up yet.
const FAILURES_WORTH_TELLING = 3;
const RESULT_UNKNOWN = 'Gangway ended while this job ran, so its result is unknown.';

/** Checks what conversations wait for, and wakes one only when there is news. */
export class Watches {
  private readonly all: Map<string, StoredWatch>;
  /** For each watch that is under way, the way to end its wait or its check. */
  private readonly stops = new Map<string, () => void>();
  private running = false;

  constructor(
    private readonly store: WatchStore,
    private readonly services: AgentServices,
    private readonly conversations: Conversations,
  ) {
    this.all = new Map(store.all().map((watch) => [watch.id, watch]));
    this.publish();
  }

  /** False in a host that lasts only for one command, which keeps watches but checks none. */
  get isRunning(): boolean {
    return this.running;
  }

  start(): void {
    if (this.running) return;
    this.running = true;
    for (const watch of this.all.values()) {
      if (watch.target.kind === 'job') watch.news ??= RESULT_UNKNOWN;
      this.schedule(watch, watch.news ? Date.now() : watch.dueAt);
    }
  }

  close(): void {
    this.running = false;
    for (const stop of this.stops.values()) stop();
  }

  /** A probe is tried at once, as it will be later, and what it gives is the baseline. */
  async add({ days, ...chosen }: NewWatch, signal: AbortSignal): Promise<StoredWatch> {
    const { conversationId, target, minutes } = chosen;
    if (
      [...this.all.values()].filter((other) => other.conversationId === conversationId).length >= MAX_PER_CONVERSATION
    )
      throw refusal('too_many_watches', `A conversation may have ${MAX_PER_CONVERSATION} watches. Cancel one first.`);
    const expiresAt = Date.now() + days * 24 * 60 * MINUTE_MS;
    const dueAt = minutes === null ? expiresAt : Date.now() + minutes * MINUTE_MS;
    const id = `w-${randomBytes(4).toString('hex')}`;
    const watch: StoredWatch = { ...chosen, id, expiresAt, dueAt, seen: null, error: null, failures: 0, news: null };
    if (target.kind === 'job') this.followJob(watch, target.id);
    else watch.seen = await this.read(watch, target, signal);
    this.save(watch);
    this.schedule(watch, dueAt);
    return watch;
  }

  /** With a `conversationId`, another conversation's watch looks the same as none. */
  cancel(id: string, conversationId?: string): void {
    const watch = this.all.get(id);
    if (!watch || (conversationId && watch.conversationId !== conversationId))
      throw failure('not_found', `There is no watch ${oneLine(id, 40)}.`);
    this.stops.get(id)?.();
    this.stops.delete(id);
    this.store.remove(id);
    this.all.delete(id);
    this.publish();
  }

  cancelWhere(isConcerned: (watch: StoredWatch) => boolean): void {
    for (const watch of this.all.values()) if (isConcerned(watch)) this.cancel(watch.id);
  }

  private isLive({ id }: StoredWatch): boolean {
    return this.running && this.all.has(id);
  }

  private schedule(watch: StoredWatch, time: number): void {
    if (!this.isLive(watch)) return;
    this.stops.get(watch.id)?.();
    const ring = (): void => {
      const check = new AbortController();
      this.stops.set(watch.id, () => check.abort(failure('cancelled', 'The watch has ended.')));
      void this.attend(watch, check.signal)
        .then(() => (watch.news || watch.dueAt <= Date.now() ? Date.now() + MINUTE_MS : watch.dueAt))
        .catch((error: unknown) => {
          if (this.isLive(watch)) this.services.events.report('watches', `A watch failed: ${messageOf(error)}`);
          return Date.now() + MINUTE_MS;
        })
        .then((next) => check.signal.aborted || this.schedule(watch, next));
    };
    this.stops.set(watch.id, setAlarm(watch.expiresAt > Date.now() ? Math.min(time, watch.expiresAt) : time, ring));
  }

  private async attend(watch: StoredWatch, signal: AbortSignal): Promise<void> {
    const { target } = watch;
    if (!watch.news && Date.now() >= watch.expiresAt) return this.retire(watch, 'A watch has expired');
    if (this.services.events.state.paused) return;
    if (!watch.news && target.kind !== 'job') await this.check(watch, target, signal);
    if (watch.news) await this.tell(watch);
  }

  private async check(watch: StoredWatch, probe: Probe, signal: AbortSignal): Promise<void> {
    try {
      const seen = await this.read(watch, probe, signal);
      const { changeBetween } = await import('./probes');
      const news = watch.seen && seen.hash !== watch.seen.hash ? await changeBetween(watch.seen, seen) : null;
      Object.assign(watch, { seen, news, error: null, failures: 0 });
    } catch (error) {
      watch.error = oneLine(messageOf(error), 500);
      if (++watch.failures === FAILURES_WORTH_TELLING)
        watch.news = `${watch.failures} checks in a row failed: ${watch.error}`;
    }
    watch.dueAt = Date.now() + (watch.minutes ?? 0) * MINUTE_MS;
    if (this.isLive(watch)) this.save(watch);
  }

  /** The news stays stored until the conversation is free to hear it. */
  private async tell(watch: StoredWatch): Promise<void> {
    const { id, conversationId, subject, target } = watch;
    const { events, notices } = this.services;
    const { allowShell, allowWrite } = watch.rights;
    const result = await this.conversations.observe(conversationId, { allowShell, allowWrite }, () => {
      const text = watch.news;
      if (!text || !this.isLive(watch) || events.state.paused) return undefined;
      if (target.kind === 'job') this.cancel(id);
      else this.save(Object.assign(watch, { news: null }));
      return { title: `Watch observation (${id}): ${subject}`, text };
    });
    if (!result || result.outcome === 'stopped') return;
    await notices.show(`watch ${conversationId}`, {
      title: `Watch: ${subject}`,
      body: result.error ?? result.text,
      urgency: 'normal',
      destination: { pane: 'chat', id: conversationId },
    });
  }

  /** Without waking the model. */
  private retire({ id, conversationId, subject }: StoredWatch, title: string): void {
    this.cancel(id);
    this.services.chat.post(conversationId, { kind: 'notice', title, text: subject });
  }

  private followJob(watch: StoredWatch, jobId: string): void {
    const { jobs, localAgents, events } = this.services;
    const { job } = jobs.get(jobId, watch.conversationId);
    const lifetime = localAgents.lifetimeOf(watch.conversationId);
    const onEnd = async (): Promise<void> => {
      if (!this.isLive(watch)) return;
      if (lifetime.aborted) return this.retire(watch, 'A watched job was ended with its run');
      const { endOfJob } = await import('./probes');
      watch.news = await endOfJob(job, this.callerFor(watch, lifetime), this.services);
      if (!this.isLive(watch)) return;
      this.save(watch);
      this.schedule(watch, Date.now());
    };
    job.ended.then(onEnd).catch((error: unknown) => events.report('watches', `A watch failed: ${messageOf(error)}`));
  }

  private async read(watch: StoredWatch, probe: Probe, signal: AbortSignal): Promise<Reading> {
    return (await import('./probes')).read(probe, this.callerFor(watch, signal), this.services);
  }

  private callerFor({ id, conversationId, rights }: StoredWatch, signal: AbortSignal): CallerSource {
    const { workspace } = this.conversations.get(conversationId);
    const own = { ...rights, label: `Watch ${id}`, workspace, mode: 'read-only', unattended: true } as const;
    return this.services.localAgents.caller(conversationId, () => own, signal);
  }

  private save(watch: StoredWatch): void {
    this.store.save(watch);
    this.all.set(watch.id, watch);
    this.publish();
  }

  private publish(): void {
    const watches = [...this.all.values()].map(({ id, conversationId, subject, minutes, expiresAt, error }) => {
      return { id, conversationId, subject, minutes, expiresAt, error };
    });
    this.services.events.set({ watches });
  }
}
