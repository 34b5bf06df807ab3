import type { Pairing } from './agents';
import type { Database } from './database';

export const OAUTH_TABLES = `
  CREATE TABLE oauth_clients (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    redirect_uris TEXT NOT NULL,
    approved INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE oauth_grants (
    family_hash TEXT PRIMARY KEY,
    client_id TEXT NOT NULL,
    pairing_id INTEGER NOT NULL REFERENCES pairings ON DELETE CASCADE,
    refresh_hash TEXT NOT NULL,
    access_hash TEXT NOT NULL UNIQUE,
    access_expires_at INTEGER NOT NULL
  ) STRICT;
`;

export interface OAuthClient {
  id: string;
  name: string;
  redirectUris: string[];
}

/** One consent, and the only tokens from it that still work. */
export interface Grant {
  /** Of the part that all its refresh tokens share. */
  familyHash: string;
  clientId: string;
  pairingId: number;
  refreshHash: string;
  accessHash: string;
  accessExpiresAt: number;
}

// Anyone may register, so only the newest of those that the owner never approved are kept.
const MAX_UNAPPROVED_CLIENTS = 1000;

export class OAuthStore {
  constructor(private readonly database: Database) {}

  addClient({ id, name, redirectUris }: OAuthClient): void {
    const sql = 'INSERT INTO oauth_clients (id, name, redirect_uris) VALUES (?, ?, ?)';
    const row = this.database.run(sql, id, name, JSON.stringify(redirectUris));
    this.database.run('DELETE FROM oauth_clients WHERE rowid <= ? AND NOT approved', row - MAX_UNAPPROVED_CLIENTS);
  }

  findClient(id: string): OAuthClient | undefined {
    const sql = 'SELECT name, redirect_uris AS uris FROM oauth_clients WHERE id = ?';
    const row = this.database.get<{ name: string; uris: string }>(sql, id);
    return row && { id, name: row.name, redirectUris: JSON.parse(row.uris) as string[] };
  }

  approveClient(id: string): void {
    this.database.run('UPDATE oauth_clients SET approved = 1 WHERE id = ?', id);
  }

  /** False if its agent has been revoked. */
  saveGrant({ familyHash, clientId, pairingId, refreshHash, accessHash, accessExpiresAt }: Grant): boolean {
    const sql = 'REPLACE INTO oauth_grants SELECT ?, ?, id, ?, ?, ? FROM pairings WHERE id = ? RETURNING 1';
    return this.database.all(sql, familyHash, clientId, refreshHash, accessHash, accessExpiresAt, pairingId).length > 0;
  }

  findGrant(familyHash: string): Pick<Grant, 'clientId' | 'pairingId' | 'refreshHash'> | undefined {
    const fields = 'client_id AS clientId, pairing_id AS pairingId, refresh_hash AS refreshHash';
    return this.database.get(`SELECT ${fields} FROM oauth_grants WHERE family_hash = ?`, familyHash);
  }

  findAccess(accessHash: string, now: number): Pairing | undefined {
    const from = 'oauth_grants JOIN pairings ON id = pairing_id';
    const sql = `SELECT id, agent_id AS agentId FROM ${from} WHERE access_hash = ? AND access_expires_at > ?`;
    return this.database.get(sql, accessHash, now);
  }

  /** By the hash of its family or of its access token. */
  removeGrant(hash: string): void {
    this.database.run('DELETE FROM oauth_grants WHERE ? IN (family_hash, access_hash)', hash);
  }
}
