import type { Rule } from '../../shared/model/rule';
import { failure } from '../../shared/rpc/errors';
import type { Launcher } from '../os/launcher';
import type { ConversationStore } from '../store/conversations';
import type { CallerSource, Overlay, Permissions } from './caller';
import type { Events } from './events';
import type { AgentContext } from './paired-agent';
import { includesRule } from './rules';
import { childOf } from './signals';
import { Workspace } from './workspace';

/** What a call from inside the host may do. The host's ceilings hold whatever this says. */
export interface LocalRights extends Pick<Permissions, 'mode'>, Partial<Omit<Permissions, 'mode'>> {
  label: string;
  /** A real path. */
  workspace: string;
  unattended?: boolean;
  isolated?: boolean;
}

interface Identity {
  life: AbortController;
  overlay: Overlay;
}

/** The agents that run inside the host, which need no pairing. They share one list of rules: the owner's own. */
export class LocalAgents {
  private readonly identities = new Map<string, Identity>();

  constructor(
    private readonly context: Omit<AgentContext, 'store'>,
    private readonly store: ConversationStore,
    private readonly launcher: Launcher,
  ) {
    this.publishRules();
  }

  /** Aborted by `release`, and when the host closes. */
  lifetimeOf(agentId: string): AbortSignal {
    return this.identity(agentId).life.signal;
  }

  /** Callers with one `agentId` share their jobs, terminals and sandbox. `rights` is asked at every call. */
  caller(agentId: string, rights: () => LocalRights, signal = this.lifetimeOf(agentId)): CallerSource {
    const identity = this.identity(agentId);
    const { events, dataFolder, standingShell } = this.context;
    const source: CallerSource = () => {
      const { label, workspace, unattended, mode, allowShell = true, allowWrite = true, ...given } = rights();
      const { settings, ownRules } = events.state;
      return {
        agentId,
        label,
        unattended,
        isolated: given.isolated,
        workspace: new Workspace(workspace, [], dataFolder),
        permissions: {
          mode,
          allowShell: allowShell && settings.allowShell,
          allowWrite: allowWrite && settings.allowWrite,
          standingShell: given.standingShell ?? standingShell,
          rules: given.rules ?? ownRules.map(({ rule }) => rule),
        },
        env: identity.overlay,
        signal,
        lifetime: identity.life.signal,
        renew: source,
        setEnv(name, value) {
          const { [name]: _before, ...others } = identity.overlay;
          identity.overlay = value === undefined ? others : { ...others, [name]: value };
        },
        saveRules: (rules) => this.addRules(rules),
      };
    };
    return source;
  }

  /** Ends all that an agent has running. Its id can be used again. */
  release(agentId: string): void {
    this.identities.get(agentId)?.life.abort(failure('cancelled', 'Its work has ended.'));
    if (this.identities.delete(agentId)) this.launcher.stopAll(agentId);
  }

  addRules(rules: readonly Rule[]): void {
    const known = this.events.state.ownRules.map(({ rule }) => rule);
    for (const rule of rules) {
      if (includesRule(known, rule)) continue;
      this.store.addRule(rule);
      known.push(rule);
    }
    this.publishRules();
  }

  removeRule(ruleId: number): void {
    if (!this.events.state.ownRules.some(({ id }) => id === ruleId))
      throw failure('not_found', `There is no rule ${ruleId}.`);
    this.store.removeRule(ruleId);
    this.publishRules();
  }

  private get events(): Events {
    return this.context.events;
  }

  private identity(agentId: string): Identity {
    let identity = this.identities.get(agentId);
    if (!identity) this.identities.set(agentId, (identity = { life: childOf(this.context.signal), overlay: {} }));
    return identity;
  }

  private publishRules(): void {
    this.events.set({ ownRules: this.store.rules() });
  }
}
