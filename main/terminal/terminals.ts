import { basename } from 'node:path';
import type { Agent } from '../../shared/model/agent';
import { isConfined } from '../../shared/model/effect';
import { isNarrower, type Mode } from '../../shared/model/mode';
import type { Access, TerminalInfo } from '../../shared/model/terminal';
import { clip } from '../../shared/model/text';
import { failure, invalidParam, refusal } from '../../shared/rpc/errors';
import type { Caller } from '../core/caller';
import type { Environments } from '../core/environment';
import type { Events } from '../core/events';
import type { Notices } from '../core/notices';
import type { Venue } from '../core/sandbox/venue';
import type { Secrets } from '../core/secrets';
import { Launcher } from '../os/launcher';
import { OWNER_TERMINAL } from '../os/process-tree';
import { COMMAND_SHELL } from '../os/shell';
import type { Environment, Size } from '../os/spawner/protocol';
import type { SessionSpec, TerminalSession } from './session';
import { createSession, untilReady } from './start';

export interface TerminalParts {
  events: Events;
  notices: Notices;
  secrets: Secrets;
  environments: Environments;
}

export interface Terminal extends Pick<TerminalInfo, 'openedBy' | 'agentId'> {
  session: TerminalSession;
  /** Where an agent's terminal runs. The owner's run with their whole account. */
  venue?: Venue;
  /** The viewer whose size it follows, for as long as that is connected. */
  sizer?: AbortSignal;
  /** The `gangway share` that it ends with. */
  attachedTo?: AbortSignal;
  /** The name under which its processes run. */
  owner: string;
}

interface OwnerRequest extends Size {
  command?: string[];
  cwd: string;
  env?: Environment;
  attached: boolean;
}

const MAX_TERMINALS_PER_AGENT = 16;
const MAX_OWNER_TERMINALS = 100;
const IDLE_MS = 60 * 60_000;
const SWEEP_MS = 5 * 60_000;
// A quick command changes phase twice within this, and the owner's views need neither.
const PUBLISH_MS = 25;

/** Every terminal of the host: whose it is, who may see it, and when it ends. */
export class Terminals {
  private readonly all = new Map<string, Terminal>();
  private readonly opening: (string | null)[] = [];
  private readonly modes = new Map<string, Mode>();
  private readonly unpublished = new Set<Terminal>();
  /** Apart from the agents' spawner, whose children would inherit the open ends of these terminals. */
  private readonly ownerLauncher = new Launcher();
  private readonly sweeper = setInterval(() => void this.reclaimIdle(), SWEEP_MS).unref();
  private readonly unsubscribe: () => void;
  private publisher: NodeJS.Timeout | undefined;
  private ownerTerminals = 0;

  constructor(private readonly parts: TerminalParts) {
    this.unsubscribe = parts.events.subscribe((event) => {
      if (event.type === 'set' && event.patch.paused) this.dropQueued('the owner has paused all agents');
      else if (event.type === 'set' && event.patch.settings?.allowShell === false)
        this.dropQueued('commands are switched off');
      else if (event.type === 'set' && event.patch.settings?.allowWrite === false)
        this.dropQueued('writing is switched off');
      else if (event.type === 'agent') this.followMode(event.agent);
      else if (event.type === 'agent-removed')
        for (const shared of this.sharedWith(event.id)) this.setAccess(shared.session.id, 'sealed');
    });
  }

  async openForAgent(
    caller: Caller,
    venue: Venue,
    request: Size & { name?: string | null; command?: string | null },
  ): Promise<Terminal> {
    const { agentId, lifetime } = caller;
    const { cols, rows, command } = request;
    const terminal = await this.open({ openedBy: 'agent', agentId, venue, owner: agentId }, async () => {
      const { launcher, env } = await venue.enter();
      const withheld = Object.keys(await this.parts.environments.forOwner()).filter((name) => !(name in venue.env));
      const name = request.name ?? clip(command ?? 'shell', 40);
      return {
        launcher,
        env,
        withheld,
        name,
        command: command ?? undefined,
        cwd: caller.workspace.root,
        cols,
        rows,
        access: 'collaborate',
      };
    });
    this.closeWith(lifetime, terminal);
    try {
      await untilReady(terminal.session, caller.signal);
      return terminal;
    } catch (error) {
      await this.close(terminal.session.id);
      throw error;
    }
  }

  /** `client` is the connection of whoever asks. */
  async openForOwner({ attached, ...request }: OwnerRequest, client: AbortSignal): Promise<Terminal> {
    const owner = `${OWNER_TERMINAL}${++this.ownerTerminals}`;
    const viewers = { sizer: client, attachedTo: attached ? client : undefined };
    const terminal = await this.open({ openedBy: 'owner', agentId: null, owner, ...viewers }, async () => {
      const env = request.env ?? (await this.parts.environments.forOwner());
      const name = basename(request.command?.[0] ?? env.SHELL ?? COMMAND_SHELL);
      return { ...request, launcher: this.ownerLauncher, env, name, access: 'sealed' };
    });
    const { console, id } = terminal.session;
    // After a failure the last screen stays, to be read.
    if (attached) this.closeWith(client, terminal);
    else void console.ended.then(() => (console.exitCode === 0 ? this.close(id) : undefined));
    // Answered after the start, whether or not that worked.
    await console.child.probe();
    if (console.child.pid !== null) return terminal;
    await this.close(id);
    throw console.fault;
  }

  get(id: string): Terminal {
    const terminal = this.all.get(id);
    if (!terminal) throw unknown(id);
    return terminal;
  }

  /** Another agent's terminal looks the same as none. */
  find({ agentId }: Caller, id: string): Terminal {
    const terminal = this.all.get(id);
    if (terminal?.agentId !== agentId) throw unknown(id);
    return terminal;
  }

  visibleTo(agentId: string): Terminal[] {
    return [...this.all.values()].filter((terminal) => terminal.agentId === agentId);
  }

  infoOf({ session, openedBy, agentId, venue, attachedTo }: Terminal): TerminalInfo {
    const sandboxed = isConfined(venue?.confinement);
    return { ...session.state, openedBy, agentId, sandboxed, attached: !!attachedTo };
  }

  setAccess(id: string, access: Access, agentId?: string): void {
    const terminal = this.get(id);
    const sharedWith = terminal.openedBy === 'agent' ? terminal.agentId : (agentId ?? terminal.agentId);
    if (access !== 'sealed' && sharedWith === null) throw invalidParam('agentId', 'say which agent to share it with');
    // Sealed first, which ends the waits of the agent that had it and drops its input.
    if (sharedWith !== terminal.agentId) terminal.session.setAccess('sealed');
    terminal.agentId = sharedWith;
    terminal.session.setAccess(access);
  }

  /** Whether this process runs in a terminal of the owner's in which an agent has typed. */
  mayBeAgents(pid: number): boolean {
    return [...this.all.values()].some(
      ({ openedBy, session, owner }) =>
        openedBy === 'owner' && session.agentTypedAt !== null && this.ownerLauncher.startedBy(owner, pid),
    );
  }

  private closeWith(signal: AbortSignal, { session }: Terminal): void {
    const close = (): void => void this.close(session.id);
    if (signal.aborted) return close();
    signal.addEventListener('abort', close);
    // An exited terminal stays for its last screen, so the listener goes with the terminal and not with its process.
    const stop = this.parts.events.subscribe((event) => {
      if (event.type !== 'terminal-removed' || event.id !== session.id) return;
      signal.removeEventListener('abort', close);
      stop();
    });
  }

  async close(id: string): Promise<void> {
    const terminal = this.all.get(id);
    if (!terminal) return;
    this.all.delete(id);
    this.parts.events.publish({ type: 'terminal-removed', id });
    await terminal.session.close();
  }

  async closeAll(): Promise<void> {
    clearInterval(this.sweeper);
    this.unsubscribe();
    await Promise.all([...this.all.keys()].map((id) => this.close(id)));
    await this.ownerLauncher.close();
    clearTimeout(this.publisher);
  }

  /** Closes the agents' terminals in which nothing has run, been typed or been looked at for an hour. */
  async reclaimIdle(): Promise<void> {
    for (const { session, openedBy } of this.all.values()) {
      const { phase, activeAt, feed, child } = session.console;
      if (openedBy === 'owner' || feed.isWatched || Date.now() - activeAt < IDLE_MS) continue;
      if (phase === 'exited' || (phase === 'prompt' && (await child.probe())?.alone !== false))
        await this.close(session.id);
    }
  }

  private async open(
    facts: Omit<Terminal, 'session'>,
    prepare: () => Promise<Omit<SessionSpec, 'owner' | 'scrollback' | 'leaseMs'>>,
  ): Promise<Terminal> {
    const { events, secrets } = this.parts;
    this.makeRoom(facts);
    this.opening.push(facts.agentId);
    try {
      const session = await createSession({
        ...(await prepare()),
        owner: facts.owner,
        scrollback: events.state.settings.scrollback,
        leaseMs: () => events.state.settings.leaseSeconds * 1000,
        onSecret: (PASSWORD) => secrets.learn({ PASSWORD }),
      });
      const terminal = { ...facts, session };
      this.all.set(session.id, terminal);
      this.follow(terminal);
      return terminal;
    } finally {
      this.opening.splice(this.opening.indexOf(facts.agentId), 1);
    }
  }

  private makeRoom({ openedBy, agentId }: Omit<Terminal, 'session'>): void {
    const limit = openedBy === 'agent' ? MAX_TERMINALS_PER_AGENT : MAX_OWNER_TERMINALS;
    const own = [...this.all.values()].filter(
      (one) => one.openedBy === openedBy && (openedBy === 'owner' || one.agentId === agentId),
    );
    if (own.length + this.opening.filter((id) => id === agentId).length < limit) return;
    const spent = own.find(({ session }) => session.phase === 'exited');
    if (!spent) throw refusal('too_many_terminals', `You already have ${limit} terminals. Close one first.`);
    void this.close(spent.session.id);
  }

  private follow(terminal: Terminal): void {
    const { session } = terminal;
    let { phase } = session;
    session.onChange(() => {
      if (session.phase === 'password' && phase !== 'password') this.askForPassword(terminal);
      ({ phase } = session);
      this.unpublished.add(terminal);
      this.publisher ??= setTimeout(() => this.publish(), PUBLISH_MS).unref();
    });
    this.parts.events.publish({ type: 'terminal', terminal: this.infoOf(terminal) });
  }

  private publish(): void {
    this.publisher = undefined;
    for (const terminal of this.unpublished)
      if (this.all.has(terminal.session.id))
        this.parts.events.publish({ type: 'terminal', terminal: this.infoOf(terminal) });
    this.unpublished.clear();
  }

  private askForPassword({ session, agentId }: Terminal): void {
    // Whoever has the keyboard is already looking at it.
    if (agentId === null || session.state.keyboard !== 'agent') return;
    void this.parts.notices.show(`password ${agentId}`, {
      title: 'A terminal is waiting for a password',
      body: `${session.state.program ?? 'A program'} asks for it in “${session.name}”. The agent is not shown what you type.`,
      urgency: 'critical',
      destination: { pane: 'terminal', id: session.id },
    });
  }

  private sharedWith(agentId: string): Terminal[] {
    return this.visibleTo(agentId).filter(({ openedBy }) => openedBy === 'owner');
  }

  /** Input that waits was allowed under the mode that its agent had then. */
  private followMode({ id, mode }: Agent): void {
    const before = this.modes.get(id);
    this.modes.set(id, mode);
    if (before && isNarrower(mode, before))
      for (const { session } of this.visibleTo(id)) session.cancelInput('your mode has changed');
  }

  private dropQueued(why: string): void {
    for (const { session } of this.all.values()) session.cancelInput(why);
  }
}

function unknown(id: string): Error {
  return failure(
    'not_found',
    `There is no terminal ${clip(id, 40)}. It may have been closed, or reclaimed after an idle hour.`,
  );
}
