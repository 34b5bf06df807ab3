import { DatabaseSync, type StatementSync } from 'node:sqlite';
import { failure, messageOf, RpcError } from '../../shared/rpc/errors';
import { MIGRATIONS } from './migrations';

type Value = string | number | null | Uint8Array;

// SQLite's words for SQLITE_CORRUPT and SQLITE_NOTADB.
const DAMAGE = /malformed|not a database/;
// Workers may share one task history.
const BUSY_MS = 5000;

/** The history file. Statements are prepared once, and values are only ever bound, never spliced in. */
export class Database {
  private readonly statements = new Map<string, StatementSync>();
  private readonly sqlite: DatabaseSync;

  constructor(
    private readonly path: string,
    migrations: readonly string[] = MIGRATIONS,
  ) {
    this.sqlite = new DatabaseSync(path, { open: false, timeout: BUSY_MS });
    try {
      this.sqlite.open();
      this.migrate(path, migrations);
    } catch (error) {
      if (this.sqlite.isOpen) this.close();
      if (error instanceof RpcError) throw error;
      throw this.damageIn(error) ?? failure('database_failed', `Cannot open ${path}: ${messageOf(error)}.`);
    }
  }

  /** Returns the id of the row that an INSERT made. */
  run(sql: string, ...values: Value[]): number {
    return this.using(sql, (statement) => Number(statement.run(...values).lastInsertRowid));
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.using(sql, (statement) => statement.get(...values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.using(sql, (statement) => statement.all(...values) as Row[]);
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

  /** SQLite finds damage only when it comes to that page, which may be long after the start. */
  private using<Result>(sql: string, work: (statement: StatementSync) => Result): Result {
    try {
      let statement = this.statements.get(sql);
      if (!statement) this.statements.set(sql, (statement = this.sqlite.prepare(sql)));
      return work(statement);
    } catch (error) {
      throw this.damageIn(error) ?? error;
    }
  }

  private damageIn(error: unknown): RpcError | undefined {
    if (!DAMAGE.test(messageOf(error))) return undefined;
    const advice = 'Stop Gangway, then restore it from a backup, or move it away to start with an empty history.';
    return failure('database_damaged', `${this.path} is damaged (${messageOf(error)}). ${advice}`);
  }

  private get version(): number {
    return this.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
  }

  private migrate(path: string, migrations: readonly string[]): void {
    if (this.version > migrations.length) {
      throw failure('database_newer', `${path} was written by a newer Gangway. Update Gangway to open it.`);
    }
    // With these a commit survives the death of the process without waiting for the disk.
    this.sqlite.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON');
    if (this.version === migrations.length) return;
    this.transaction(() => {
      for (const migration of migrations.slice(this.version)) this.sqlite.exec(migration);
      this.sqlite.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }
}
