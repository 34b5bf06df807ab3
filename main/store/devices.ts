import type { Device } from '../../shared/model/remote';
import type { Database } from './database';

export const DEVICE_TABLES = `
  CREATE TABLE devices (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    token_hash TEXT NOT NULL UNIQUE,
    tunnel_url TEXT,
    enrolled_at INTEGER NOT NULL,
    seen_at INTEGER NOT NULL
  ) STRICT;
`;

export type StoredDevice = Omit<Device, 'connected'>;

const COLUMNS = 'id, name, tunnel_url AS tunnelUrl, enrolled_at AS enrolledAt, seen_at AS seenAt';

export class DeviceStore {
  constructor(private readonly database: Database) {}

  all(): StoredDevice[] {
    return this.database.all(`SELECT ${COLUMNS} FROM devices ORDER BY enrolled_at, rowid`);
  }

  byToken(tokenHash: string): StoredDevice | undefined {
    return this.database.get(`SELECT ${COLUMNS} FROM devices WHERE token_hash = ?`, tokenHash);
  }

  add({ id, name, tunnelUrl, enrolledAt, seenAt }: StoredDevice, tokenHash: string): void {
    this.database.run(
      'INSERT INTO devices VALUES (?, ?, ?, ?, ?, ?)',
      id,
      name,
      tokenHash,
      tunnelUrl,
      enrolledAt,
      seenAt,
    );
  }

  touch(id: string): void {
    this.database.run('UPDATE devices SET seen_at = ? WHERE id = ?', Date.now(), id);
  }

  remove(id: string): void {
    this.database.run('DELETE FROM devices WHERE id = ?', id);
  }
}
