import type { LogDetail, LogFilter, LogRow } from '../../shared/model/log';
import type { Database } from './database';

const ROW =
  'id, time, agent_id AS agentId, agent_label AS agentLabel, method, summary, decision, status, duration_ms AS durationMs';
const CHANGES = `(SELECT count(*) FROM undo_changes WHERE call_id = log.id) AS changes,
  (SELECT count(*) FROM undo_changes WHERE call_id = log.id AND undone) AS undone`;
const DETAIL = `${ROW}, params, error, diff, output`;

// GLOB, because LIKE folds the case of ASCII letters only.
function containsIgnoringCase(text: string): string {
  const classes = [...text].map((letter) => {
    const cases = [...new Set([letter, letter.toLowerCase(), letter.toUpperCase()])].filter(
      (form) => [...form].length === 1,
    );
    return cases.length > 1 || '*?['.includes(letter) ? `[${cases.join('')}]` : letter;
  });
  return `*${classes.join('')}*`;
}

export class LogStore {
  constructor(private readonly database: Database) {}

  lastId(): number {
    return this.database.get<{ id: number | null }>('SELECT max(id) AS id FROM log')?.id ?? 0;
  }

  /** For the calls that the last host never finished. */
  markInterrupted(): void {
    this.database.run(
      `UPDATE log SET status = 'interrupted', decision = iif(decision = 'waiting', 'expired', decision) WHERE status = 'running'`,
    );
  }

  save(rows: LogDetail[], alongside?: () => void): void {
    this.database.transaction(() => {
      alongside?.();
      for (const row of rows) {
        this.database.run(
          'REPLACE INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
          row.id,
          row.time,
          row.agentId,
          row.agentLabel,
          row.method,
          row.summary,
          row.decision,
          row.status,
          row.durationMs,
          row.params,
          row.error,
          row.diff,
          row.output,
        );
      }
    });
  }

  removeThrough(id: number): void {
    this.database.run('DELETE FROM log WHERE id <= ?', id);
  }

  /** Newest first, among the ids above `after` and below `before`. */
  find({ agentId, decision, search }: LogFilter, after: number, before: number, limit: number): LogRow[] {
    const sql = `SELECT ${ROW}, ${CHANGES} FROM log WHERE id > ?1 AND id < ?2
      AND (?3 IS NULL OR agent_id = ?3) AND (?4 IS NULL OR decision = ?4)
      AND (?5 IS NULL OR summary GLOB ?5 OR method GLOB ?5 OR agent_label GLOB ?5)
      ORDER BY id DESC LIMIT ?6`;
    const pattern = search?.trim() ? containsIgnoringCase(search.trim()) : null;
    return this.database.all(sql, after, before, agentId ?? null, decision ?? null, pattern, limit);
  }

  detail(id: number): LogDetail | undefined {
    return this.database.get(`SELECT ${DETAIL} FROM log WHERE id = ?`, id);
  }
}
