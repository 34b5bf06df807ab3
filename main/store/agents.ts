import type { Mode } from '../../shared/model/mode';
import type { Rule, SavedRule } from '../../shared/model/rule';
import type { Database } from './database';

/** What the owner has set for one agent. */
export interface Grants {
  /** Null follows the host's default. */
  mode: Mode | null;
  fullAccessUntil: number | null;
  workspace: string | null;
  folders: string[];
  /** The newest pairing that there was when the owner last set any of these. Later ones do not gain by them. */
  throughPairing: number;
}

/** Those of an agent's pairings for which a rule holds: the one that was told "always", or all up to some moment. */
export interface PairingRange {
  firstPairing: number;
  lastPairing: number;
}

export type StoredRule = SavedRule & PairingRange;

export interface StoredAgent {
  id: string;
  label: string;
  pairedAt: number;
  grants: Grants;
  rules: StoredRule[];
}

/** One successful use of a code, and the token that it was given. */
export interface Pairing {
  id: number;
  agentId: string;
}

type AsJson<Row, Field extends keyof Row> = Omit<Row, Field> & Record<Field, string>;

export class AgentStore {
  /** By a token's hash. Over HTTP every call brings its token. */
  private readonly found = new Map<string, Pairing>();

  constructor(private readonly database: Database) {}

  all(): StoredAgent[] {
    const agents = new Map<string, StoredAgent>();
    const agentSql = 'SELECT id, label, paired_at AS pairedAt, grants FROM agents ORDER BY paired_at';
    for (const row of this.database.all<AsJson<Omit<StoredAgent, 'rules'>, 'grants'>>(agentSql)) {
      agents.set(row.id, { ...row, grants: JSON.parse(row.grants) as Grants, rules: [] });
    }
    const ruleSql = `SELECT id, agent_id AS agentId, first_pairing AS firstPairing, last_pairing AS lastPairing, rule,
      created_at AS createdAt FROM rules`;
    for (const { agentId, ...row } of this.database.all<AsJson<StoredRule, 'rule'> & { agentId: string }>(ruleSql)) {
      agents.get(agentId)?.rules.push({ ...row, rule: JSON.parse(row.rule) as Rule });
    }
    return [...agents.values()];
  }

  add({ id, label, pairedAt, grants }: StoredAgent): void {
    this.database.run('INSERT INTO agents VALUES (?, ?, ?, ?)', id, label, pairedAt, JSON.stringify(grants));
  }

  setGrants(agentId: string, grants: Grants): void {
    this.database.run('UPDATE agents SET grants = ? WHERE id = ?', JSON.stringify(grants), agentId);
  }

  /** Its tokens and rules go with it. */
  remove(agentId: string): void {
    this.database.run('DELETE FROM agents WHERE id = ?', agentId);
    this.found.clear();
  }

  addPairing(agentId: string, tokenHash: string): Pairing {
    return {
      id: this.database.run('INSERT INTO pairings (agent_id, token_hash) VALUES (?, ?)', agentId, tokenHash),
      agentId,
    };
  }

  findPairing(tokenHash: string): Pairing | undefined {
    const sql = 'SELECT id, agent_id AS agentId FROM pairings WHERE token_hash = ?';
    const pairing = this.found.get(tokenHash) ?? this.database.get<Pairing>(sql, tokenHash);
    if (pairing) this.found.set(tokenHash, pairing);
    return pairing;
  }

  newestPairingId(agentId: string): number {
    return (
      this.database.get<{ id: number | null }>('SELECT max(id) AS id FROM pairings WHERE agent_id = ?', agentId)?.id ??
      0
    );
  }

  addRule(agentId: string, { firstPairing, lastPairing }: PairingRange, rule: Rule): StoredRule {
    const createdAt = Date.now();
    const sql = 'INSERT INTO rules (agent_id, first_pairing, last_pairing, rule, created_at) VALUES (?, ?, ?, ?, ?)';
    const id = this.database.run(sql, agentId, firstPairing, lastPairing, JSON.stringify(rule), createdAt);
    return { id, firstPairing, lastPairing, rule, createdAt };
  }

  removeRule(agentId: string, ruleId: number): void {
    this.database.run('DELETE FROM rules WHERE id = ? AND agent_id = ?', ruleId, agentId);
  }
}
