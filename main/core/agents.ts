import { hash, randomBytes, randomUUID } from 'node:crypto';
import { isNarrower, type Mode } from '../../shared/model/mode';
import { ErrorCode, failure, RpcError } from '../../shared/rpc/errors';
import type { Pairing } from '../store/agents';
import type { Notices } from './notices';
import { type AgentConnection, type AgentContext, PairedAgent } from './paired-agent';
import type { PairingCode } from './pairing-code';
import { checkFolder } from './workspace-choice';

export function newToken(prefix: string): string {
  return `${prefix}_${randomBytes(32).toString('base64url')}`;
}

// A token is 256 random bits, so a fast hash is enough.
export function hashToken(token: string): string {
  return hash('sha256', token);
}

/** Every paired agent: how one gets in, and how the owner changes what it may do. */
export class Agents {
  private readonly all = new Map<string, PairedAgent>();

  /** `runMode` is this run's `--mode`, which earlier runs' grants cannot exceed. */
  constructor(
    private readonly context: AgentContext,
    private readonly code: PairingCode,
    private readonly notices: Notices,
    runMode: Mode | undefined,
  ) {
    for (const stored of context.store.all()) {
      if (runMode && stored.grants.mode && isNarrower(runMode, stored.grants.mode)) stored.grants.mode = null;
      this.all.set(stored.id, new PairedAgent(stored, context));
    }
    this.publishAll();
  }

  get(agentId: string): PairedAgent {
    const agent = this.all.get(agentId);
    if (!agent) throw failure('not_found', 'That agent is no longer paired.');
    return agent;
  }

  pair(
    code: string,
    label = `agent-${randomBytes(3).toString('hex')}`,
  ): { connection: AgentConnection; pairing: Pairing; token: string } {
    const { agentsByLabel } = this.code.redeem(code);
    const known = this.all.get(agentsByLabel.get(label) ?? '');
    const agent = known ?? this.add(label);
    agentsByLabel.set(label, agent.id);
    const token = newToken('gw');
    const pairing = agent.addPairing(hashToken(token));
    this.announce(agent, `${label} has paired${known ? ' again' : ''}`);
    return { connection: agent.connect(pairing), pairing, token };
  }

  /** A new agent that the owner's account vouches for. Nobody is given its token. */
  admit(label: string): Pairing {
    const agent = this.add(label);
    agent.publish();
    this.announce(agent, `${label} has paired`);
    return agent.addPairing(hashToken(newToken('gw')));
  }

  /** Undefined for a token that is not valid. */
  pairingOf(token: string): Pairing | undefined {
    return this.context.store.findPairing(hashToken(token));
  }

  resume(token: string): AgentConnection {
    const pairing = this.pairingOf(token);
    if (!pairing)
      throw new RpcError(
        ErrorCode.unauthorized,
        'wrong_token',
        'That token is unknown or was revoked. Pair again with a code.',
      );
    return this.get(pairing.agentId).connect(pairing);
  }

  /** Undefined for a token that is not valid. */
  workspaceOf(token: string): string | undefined {
    const pairing = this.pairingOf(token);
    return pairing && this.get(pairing.agentId).workspaceOf(pairing).root;
  }

  setMode(agentId: string, mode: Mode, minutes: number): void {
    const agent = this.get(agentId);
    const narrows = isNarrower(mode, agent.mode);
    agent.grant({ mode, fullAccessUntil: mode === 'full-access' ? Date.now() + minutes * 60_000 : null });
    if (narrows) this.code.retire();
  }

  setFolders(agentId: string, namedWorkspace: string | null, namedFolders: string[]): void {
    const agent = this.get(agentId);
    const before = agent.view();
    // A folder that has since vanished must not stop the owner from editing the list around it.
    const check = (folder: string): string =>
      folder === before.workspace || before.folders.includes(folder)
        ? folder
        : checkFolder(folder, this.context.dataFolder);
    const workspace = namedWorkspace === null ? null : check(namedWorkspace);
    const folders = [...new Set(namedFolders.map(check))];
    agent.grant({ workspace, folders });
    if (workspace !== before.workspace || before.folders.some((folder) => !folders.includes(folder)))
      this.code.retire();
  }

  revoke(agentId: string): void {
    this.get(agentId).revoke();
    this.all.delete(agentId);
    this.code.retire();
  }

  /** For when something that they all follow has changed, such as the default mode. */
  publishAll(): void {
    this.context.events.set({ agents: Object.fromEntries([...this.all].map(([id, agent]) => [id, agent.view()])) });
  }

  private announce({ id }: PairedAgent, title: string): void {
    const body = 'Not yours? Revoke it under Permissions.';
    void this.notices.show('pairing', { title, body, urgency: 'normal', destination: { pane: 'permissions', id } });
  }

  private add(label: string): PairedAgent {
    const grants = { mode: null, fullAccessUntil: null, workspace: null, folders: [], throughPairing: 0 };
    const stored = { id: randomUUID(), label, pairedAt: Date.now(), grants, rules: [] };
    this.context.store.add(stored);
    const agent = new PairedAgent(stored, this.context);
    this.all.set(agent.id, agent);
    return agent;
  }
}
