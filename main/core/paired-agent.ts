import type { Agent, Progress } from '../../shared/model/agent';
import { isNarrower, type Mode } from '../../shared/model/mode';
import type { Rule } from '../../shared/model/rule';
import { failure, refusal } from '../../shared/rpc/errors';
import { setAlarm } from '../os/alarm';
import type { AgentStore, Grants, Pairing, StoredAgent } from '../store/agents';
import type { Caller, Overlay } from './caller';
import type { Events } from './events';
import { includesRule } from './rules';
import { childOf } from './signals';
import { Workspace } from './workspace';

export interface AgentContext {
  store: AgentStore;
  events: Events;
  dataFolder: string;
  standingShell: boolean;
  /** The root of the signal tree. */
  signal: AbortSignal;
}

/** One open connection of an agent. */
export interface AgentConnection {
  agentId: string;
  label: string;
  /** A call that can end before its connection does gives a signal of its own. */
  caller(signal?: AbortSignal): Caller;
  /** Aborted by `close`, by revoking the agent, and when the host closes. */
  signal: AbortSignal;
  close(): void;
}

const NO_OVERLAY: Overlay = {};

/**
 * One agent's rights and live state. Anyone who holds the code can join it by its label,
 * so whatever would give them more than a fresh agent has is kept by pairing.
 */
export class PairedAgent {
  private readonly life: AbortController;
  private readonly overlays = new Map<number, Overlay>();
  private latestOverlay = NO_OVERLAY;
  private connections = 0;
  private connectedAt: number | null = null;
  private progress: Progress | null = null;
  private newestPairing: number;
  private cancelAlarm: (() => void) | undefined;

  constructor(
    private readonly stored: StoredAgent,
    private readonly context: AgentContext,
  ) {
    this.newestPairing = context.store.newestPairingId(stored.id);
    this.life = childOf(context.signal);
    this.life.signal.addEventListener('abort', () => this.cancelAlarm?.());
    this.watchFullAccess();
  }

  get id(): string {
    return this.stored.id;
  }

  get mode(): Mode {
    const { mode, fullAccessUntil } = this.stored.grants;
    if (mode === 'full-access' && Date.now() >= (fullAccessUntil ?? 0)) return 'auto';
    return mode ?? this.context.events.state.defaultMode;
  }

  view(): Agent {
    const { id, label, pairedAt, grants, rules } = this.stored;
    const { mode, connectedAt, progress } = this;
    return {
      id,
      label,
      pairedAt,
      connectedAt,
      mode,
      fullAccessUntil: mode === 'full-access' ? grants.fullAccessUntil : null,
      workspace: grants.workspace,
      folders: grants.folders,
      rules: rules.map(({ id, rule, createdAt }) => ({ id, rule, createdAt })),
      pairedAgain: this.isPairedAgain(),
      progress,
    };
  }

  publish(): void {
    if (!this.life.signal.aborted) this.context.events.publish({ type: 'agent', agent: this.view() });
  }

  addPairing(tokenHash: string): Pairing {
    const pairing = this.context.store.addPairing(this.id, tokenHash);
    this.newestPairing = pairing.id;
    if (this.latestOverlay !== NO_OVERLAY) this.overlays.set(pairing.id, this.latestOverlay);
    return pairing;
  }

  connect(pairing: Pairing): AgentConnection {
    const connection = childOf(this.life.signal);
    const { signal } = connection;
    if (this.connections++ === 0) this.connectedAt = Date.now();
    this.publish();
    signal.addEventListener('abort', () => {
      if (--this.connections > 0) return;
      this.connectedAt = this.progress = null;
      this.publish();
    });
    return {
      agentId: this.id,
      label: this.stored.label,
      signal,
      caller: (own) => this.caller(pairing, signal, own),
      close: () => connection.abort(failure('cancelled', 'The connection closed before the call finished.')),
    };
  }

  setProgress(progress: Progress): void {
    this.progress = progress;
    this.publish();
  }

  grant(changes: Partial<Grants>): void {
    const grants = { ...this.stored.grants, ...changes, throughPairing: this.newestPairing };
    this.context.store.setGrants(this.id, grants);
    this.stored.grants = grants;
    this.watchFullAccess();
    this.publish();
  }

  /** Rules that the owner wrote, which hold for every pairing so far. */
  addRules(rules: readonly Rule[]): void {
    const { store } = this.context;
    for (const rule of rules) {
      const narrower = this.stored.rules.filter((saved) => includesRule([saved.rule], rule));
      const added = store.addRule(this.id, { firstPairing: 0, lastPairing: this.newestPairing }, rule);
      for (const { id } of narrower) store.removeRule(this.id, id);
      this.stored.rules = [...this.stored.rules.filter((saved) => !narrower.includes(saved)), added];
    }
    this.publish();
  }

  /** The owner vouches for every pairing so far. */
  extend(): void {
    this.addRules(this.stored.rules.map(({ rule }) => rule));
    this.grant({});
  }

  removeRule(ruleId: number): void {
    this.context.store.removeRule(this.id, ruleId);
    this.stored.rules = this.stored.rules.filter(({ id }) => id !== ruleId);
    this.publish();
  }

  revoke(): void {
    this.context.store.remove(this.id);
    this.life.abort(refusal('revoked', 'The owner has revoked this agent.'));
    this.context.events.publish({ type: 'agent-removed', id: this.id });
  }

  workspaceOf(pairing: Pairing): Workspace {
    const { events, dataFolder } = this.context;
    const grants = this.isGranted(pairing) ? this.stored.grants : undefined;
    return new Workspace(grants?.workspace ?? events.state.workspace, grants?.folders ?? [], dataFolder);
  }

  private isGranted(pairing: Pairing): boolean {
    return pairing.id <= this.stored.grants.throughPairing;
  }

  private isPairedAgain(): boolean {
    const { grants, rules } = this.stored;
    const isWidened =
      grants.workspace !== null ||
      grants.folders.length > 0 ||
      isNarrower(this.context.events.state.defaultMode, this.mode);
    if (isWidened && grants.throughPairing < this.newestPairing) return true;
    const current = this.rulesOf(this.newestPairing);
    return rules.some(({ rule, lastPairing }) => lastPairing < this.newestPairing && !includesRule(current, rule));
  }

  private caller(pairing: Pairing, connection: AbortSignal, signal = connection): Caller {
    const { events, standingShell } = this.context;
    const { defaultMode, settings } = events.state;
    const { mode } = this;
    return {
      agentId: this.id,
      label: this.stored.label,
      workspace: this.workspaceOf(pairing),
      permissions: {
        mode: this.isGranted(pairing) || isNarrower(mode, defaultMode) ? mode : defaultMode,
        allowShell: settings.allowShell,
        allowWrite: settings.allowWrite,
        standingShell,
        rules: this.rulesOf(pairing.id),
      },
      env: this.overlays.get(pairing.id) ?? NO_OVERLAY,
      signal,
      lifetime: this.life.signal,
      renew: () => this.caller(pairing, connection),
      setEnv: (name, value) => {
        const { [name]: _before, ...others } = this.overlays.get(pairing.id) ?? NO_OVERLAY;
        this.latestOverlay = value === undefined ? others : { ...others, [name]: value };
        this.overlays.set(pairing.id, this.latestOverlay);
      },
      saveRules: (rules) => this.saveRules(pairing, rules),
    };
  }

  private rulesOf(pairingId: number): Rule[] {
    return this.stored.rules
      .filter(({ firstPairing, lastPairing }) => firstPairing <= pairingId && pairingId <= lastPairing)
      .map(({ rule }) => rule);
  }

  private saveRules({ id }: Pairing, rules: Rule[]): void {
    const range = { firstPairing: id, lastPairing: id };
    for (const rule of rules) {
      if (!includesRule(this.rulesOf(id), rule))
        this.stored.rules.push(this.context.store.addRule(this.id, range, rule));
    }
    this.publish();
  }

  /** `mode` goes by the clock. This only tells the owner's views when it has changed. */
  private watchFullAccess(): void {
    this.cancelAlarm?.();
    const until = this.stored.grants.fullAccessUntil ?? 0;
    if (until <= Date.now()) return;
    this.cancelAlarm = setAlarm(until, () => {
      this.watchFullAccess();
      this.publish();
    });
  }
}
