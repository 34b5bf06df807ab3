import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Effect, isConfined } from '../../../shared/model/effect';
import type { SandboxServer } from '../../../shared/model/server';
import { failure, messageOf, RpcError } from '../../../shared/rpc/errors';
import { toRpcError } from '../../os/errno';
import { isWithin } from '../../os/folders';
import type { Backend } from '../../os/sandbox/cell';
import type { Environment } from '../../os/spawner/protocol';
import type { Caller, Overlay } from '../caller';
import type { Dial } from '../network/network';
import { outerRepository } from '../outer-repository';
import { includesRule } from '../rules';
import { hintFor } from './blocked';
import type { Builder } from './builder';
import type { SandboxParts } from './parts';
import type { Sandbox } from './sandbox';
import type { Session } from './session';
import { confinementFor, marking, type Venue } from './venue';

export interface VenueRequest {
  /** False asks to run outside. */
  sandbox?: boolean | null;
  overlay?: Overlay;
}

// So that installing bubblewrap, or a passing fault, needs no restart.
const RETRY_MS = 60_000;
// Trying the sandbox means starting a program, which the first agent need not wait for, nor a host that ends at once.
const FIRST_PROBE_MS = 100;
const SHARED_RIGHTS = ['settings', 'agents', 'ownRules', 'paused'];
const UNASKED = 'Commands run with your whole account, and --allow-shell lets them do so unasked.';
const WITHOUT = 'Commands run with your whole account, so each one that could change something asks first.';

/** Callers with the same key may see and change the same things, and so share a sandbox. */
function keyOf({ agentId, workspace, permissions }: Caller): string {
  return [agentId, permissions.allowWrite, ...workspace.homes].join('\0');
}

async function findBackend(): Promise<Backend | string> {
  let backend: Backend;
  if (process.platform === 'linux') backend = (await import('../../os/sandbox/bubblewrap')).bubblewrap;
  else if (process.platform === 'darwin') backend = (await import('../../os/sandbox/seatbelt')).seatbelt;
  else return 'There is no sandbox for this system.';
  return (await backend.probe()) ?? backend;
}

/** Decides where each agent's processes run, and keeps the sandboxes. */
export class Sandboxes {
  private readonly all = new Map<string, Sandbox>();
  private readonly failedAt = new Map<string, number>();
  private readonly closing = new Set<Promise<unknown>>();
  private readonly unsubscribe: () => void;
  private readonly firstProbe = setTimeout(() => void this.probed(), FIRST_PROBE_MS).unref();
  private backend: Promise<Backend | undefined> | undefined;
  private retryAt = Infinity;
  private builder: Builder | undefined;
  private closed = false;

  constructor(
    private readonly parts: SandboxParts,
    private readonly enabled = true,
    private readonly standingShell = false,
  ) {
    this.unsubscribe = parts.events.subscribe((event) => {
      const follow = (agentId?: string): void => queueMicrotask(() => this.followRights(agentId));
      if (event.type === 'agent') follow(event.agent.id);
      else if (event.type === 'conversation' && event.conversation.mode === 'read-only') follow(event.conversation.id);
      else if (event.type === 'set' && SHARED_RIGHTS.some((name) => name in event.patch)) follow();
    });
  }

  /** Until this settles, the state does not yet say whether there is a sandbox. */
  probed(): Promise<Backend | undefined> {
    return (this.backend ??= this.probe());
  }

  async venueFor(caller: Caller, { sandbox, overlay = caller.env }: VenueRequest = {}): Promise<Venue> {
    const { launcher, environments } = this.parts;
    if (Date.now() > this.retryAt) this.backend = undefined;
    const [env, backend] = await Promise.all([environments.forAgent(overlay), this.probed()]);
    const works = !!backend && Date.now() > (this.failedAt.get(keyOf(caller)) ?? 0) + RETRY_MS;
    const confinement = confinementFor(caller.permissions, works, sandbox);
    if (backend && isConfined(confinement)) return this.inside(backend, caller, env, overlay);
    return {
      confinement,
      env,
      mark: marking(confinement),
      enter: async () => ({ launcher, env }),
      explain: async () => undefined,
    };
  }

  /** Tells the sandboxes of writes that were allowed, which they would otherwise take for a command's. */
  admit(effects: readonly Effect[]): void {
    for (const effect of effects)
      if (effect.kind === 'write' && effect.runsLater) this.builder?.held.admit(effect.path);
  }

  /** Whether the caller's sandbox has this folder of a repository, or would once started. */
  showsGitFolder(caller: Caller, path: string): boolean {
    const shown = this.all.get(keyOf(caller))?.folders ?? [outerRepository(caller.workspace.root)?.gitFolder];
    return shown.some((folder) => folder !== undefined && isWithin(folder, path));
  }

  /** The way to a server that listens on this port inside the caller's sandbox, if one does. */
  serverAt(caller: Caller, port: number): Dial | undefined {
    const cell = this.sessionOf(caller)?.cell;
    return cell?.ports().includes(port) ? () => cell.connect(port) : undefined;
  }

  /** From this machine's id for each process in the caller's sandbox to the one that its commands see. */
  pidsOf(caller: Caller): Map<number, number> {
    return this.sessionOf(caller)?.cell.pids() ?? new Map();
  }

  startedBy(caller: Caller, pid: number): boolean {
    return this.pidsOf(caller).has(pid) || !!this.sessionOf(caller)?.launcher.startedBy(caller.agentId, pid);
  }

  servers(): SandboxServer[] {
    return [...this.all.values()].flatMap(({ session, caller }) =>
      session?.running ? session.cell.ports().map((port) => ({ agentId: caller.agentId, port })) : [],
    );
  }

  /** Makes a server in an agent's sandbox reachable from this machine, and gives its address. */
  async openServer({ agentId, port }: SandboxServer): Promise<string> {
    for (const { session, caller } of this.all.values()) {
      if (caller.agentId !== agentId || !session?.running || !session.cell.ports().includes(port)) continue;
      // Not `localhost`, under which a browser would try ::1 first and might find another server.
      return `http://127.0.0.1:${await session.forward(port)}/`;
    }
    throw failure('not_found', `Nothing listens on port ${port} in that agent's sandbox.`);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.firstProbe);
    this.unsubscribe();
    for (const key of this.all.keys()) void this.stop(key);
    await Promise.all([this.backend, ...this.closing]);
  }

  private inside(backend: Backend, caller: Caller, env: Environment, overlay: Overlay): Venue {
    const key = keyOf(caller);
    const writable = caller.permissions.allowWrite;
    const confinement = writable ? 'writable' : 'read-only';
    return {
      confinement,
      env,
      mark: marking(confinement),
      enter: async () => {
        const session = await this.enter(backend, key, caller.renew());
        return { launcher: session.launcher, env: session.environment(env, overlay) };
      },
      explain: async ({ failed, output }) => {
        const notes = (await this.all.get(key)?.takeNotes()) ?? [];
        return notes.join(' ') || (failed ? hintFor(output, writable) : undefined);
      },
    };
  }

  private async enter(backend: Backend, key: string, caller: Caller): Promise<Session> {
    try {
      const builder = this.builder ?? (await this.loadBuilder());
      const ownerEnv = await this.parts.environments.forOwner();
      caller.lifetime.throwIfAborted();
      if (this.closed || keyOf(caller) !== key) throw failure('interrupted', 'Your folders have changed. Try again.');
      const sandbox = this.all.get(key) ?? this.add(key, builder.build(backend, caller, ownerEnv));
      const session = await sandbox.enter(caller);
      if (this.failedAt.delete(key)) this.publish(backend);
      return session;
    } catch (error) {
      // A full disk is no reason to offer the owner a command outside the sandbox.
      if (error instanceof RpcError || toRpcError(error).reason === 'disk_full') throw error;
      const why = `The sandbox could not start: ${messageOf(error)}.`;
      this.failedAt.set(key, Date.now());
      this.publish(why);
      throw failure('sandbox_failed', `${why} Nothing was run. Try again, and the owner will be asked instead.`);
    }
  }

  private async loadBuilder(): Promise<Builder> {
    const { Builder } = await import('./builder');
    return (this.builder ??= new Builder(this.parts));
  }

  private add(key: string, sandbox: Sandbox): Sandbox {
    const { agentId, lifetime } = sandbox.caller;
    this.all.set(key, sandbox);
    lifetime.addEventListener('abort', () => this.closed || this.forget(agentId));
    return sandbox;
  }

  private sessionOf(caller: Caller): Session | undefined {
    const session = this.all.get(keyOf(caller))?.session;
    return session?.running ? session : undefined;
  }

  private async probe(): Promise<Backend | undefined> {
    this.retryAt = Infinity;
    const backend = await (this.enabled ? findBackend() : 'The sandbox was switched off for this run.');
    this.publish(backend);
    if (typeof backend !== 'string') return backend;
    this.retryAt = Date.now() + RETRY_MS;
    return undefined;
  }

  private publish(backend: Backend | string): void {
    const sandbox =
      typeof backend === 'string'
        ? { on: false, detail: `${backend} ${this.standingShell ? UNASKED : WITHOUT}` }
        : { on: true, detail: `Commands run under ${backend.name}, and can change only the agent's folders.` };
    this.parts.events.set({ sandbox });
  }

  /** What an agent has running must not keep rights that the agent has lost. */
  private followRights(agentId?: string): void {
    for (const [key, sandbox] of this.all) {
      if (agentId !== undefined && sandbox.caller.agentId !== agentId) continue;
      const [before, now] = [sandbox.caller, sandbox.caller.renew()];
      const lostWriting = now.permissions.mode === 'read-only' && before.permissions.mode !== 'read-only';
      const lostRule = before.permissions.rules.some((rule) => !includesRule(now.permissions.rules, rule));
      if (keyOf(now) !== key || lostWriting || !now.permissions.allowShell) void this.stop(key);
      else if (lostRule || now.permissions.mode !== before.permissions.mode || this.parts.events.state.paused)
        sandbox.session?.egress.forget();
      else sandbox.session?.egress.forgetRefusals();
      sandbox.caller = now;
    }
  }

  private forget(agentId: string): void {
    const stops = [...this.all].filter(([, { caller }]) => caller.agentId === agentId).map(([key]) => this.stop(key));
    const folder = join(this.parts.dataFolder, 'sandbox', agentId);
    void this.track(Promise.all(stops).then(() => rm(folder, { recursive: true, force: true })));
  }

  private stop(key: string): Promise<unknown> {
    const stopped = this.all.get(key)?.close();
    this.all.delete(key);
    return this.track(stopped ?? Promise.resolve());
  }

  /** A cache that cannot be removed is no reason to keep the host from closing. */
  private track(work: Promise<unknown>): Promise<unknown> {
    const done: Promise<unknown> = work.catch(() => {}).finally(() => this.closing.delete(done));
    this.closing.add(done);
    return done;
  }
}
