import type { Pairing } from './agents';
import type { Database } from './database';

/** A row outlives its agent, which is how a revoked app stays revoked. */
export const LOCAL_APP_TABLES = `
  CREATE TABLE local_apps (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    pairing_id INTEGER REFERENCES pairings ON DELETE SET NULL
  ) STRICT;
`;

export class LocalAppStore {
  constructor(private readonly database: Database) {}

  /** Null if it was revoked, undefined if it has never come. */
  find(name: string): Pairing | null | undefined {
    const sql = 'SELECT id, agent_id AS agentId FROM local_apps LEFT JOIN pairings ON id = pairing_id WHERE name = ?';
    const row = this.database.get<Pairing | { id: null }>(sql, name);
    return row?.id === null ? null : row;
  }

  isPaired({ id }: Pairing): boolean {
    return this.database.get('SELECT 1 FROM local_apps WHERE pairing_id = ?', id) !== undefined;
  }

  add(name: string, pair: () => Pairing): Pairing {
    return this.database.transaction(() => {
      const pairing = pair();
      this.database.run('INSERT INTO local_apps VALUES (?, ?)', name, pairing.id);
      return pairing;
    });
  }

  remove(name: string): void {
    this.database.run('DELETE FROM local_apps WHERE name = ?', name);
  }
}
