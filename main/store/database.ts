import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { failure, messageOf, RpcError } from '../../shared/rpc/errors';
import { MIGRATIONS } from './migrations';

type Value = string | number | null | Uint8Array;

/** The history file. Statements are prepared once, and values are only ever bound, never spliced in. */
export class Database {
  private readonly statements = new Map<string, StatementSyncInstance>();
  private readonly sqlite: DatabaseSyncInstance;

  constructor(path: string) {
    this.sqlite = new DatabaseSync(path, { open: false });
    try {
      this.sqlite.open();
      this.migrate(path);
    } catch (error) {
      if (this.sqlite.isOpen) this.close();
      if (error instanceof RpcError) throw error;
      const advice = 'Nothing was changed. Restore it from a backup, or move it away to start with an empty history.';
      throw failure('database_damaged', `Cannot open ${path}: ${messageOf(error)}. ${advice}`);
    }
  }

  /** Returns the id of the row that an INSERT made. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.prepared(sql).run(...values).lastInsertRowid);
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.prepared(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.prepared(sql).all(...values) as Row[];
  }

  transaction<Result>(work: () => Result): Result {
    if (this.sqlite.isTransaction) return work();
    this.run('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.run('COMMIT');
      return result;
    } catch (error) {
      // After some faults, a full disk among them, SQLite has rolled back already.
      if (this.sqlite.isTransaction) this.run('ROLLBACK');
      throw error;
    }
  }

  close(): void {
    this.statements.clear();
    this.sqlite.close();
  }

  private prepared(sql: string): StatementSyncInstance {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.sqlite.prepare(sql)));
    return statement;
  }

  private migrate(path: string): void {
    const version = this.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
    if (version > MIGRATIONS.length) {
      throw failure('database_newer', `${path} was written by a newer Gangway. Update Gangway to open it.`);
    }
    // With these a commit survives the death of the process without waiting for the disk.
    this.sqlite.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON');
    if (version === MIGRATIONS.length) return;
    this.transaction(() => {
      for (const migration of MIGRATIONS.slice(version)) this.sqlite.exec(migration);
      this.sqlite.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }
}
