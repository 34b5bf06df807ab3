import { CONVERSATION_TABLES } from './conversations';
import { DEVICE_TABLES } from './devices';
import { LOCAL_APP_TABLES } from './local-apps';
import { MCP_SERVER_TABLES } from './mcp-servers';
import { OAUTH_TABLES } from './oauth';
import { UNDO_TABLES } from './undo';
import { WATCH_TABLES } from './watches';

/** Each entry takes the database from its index to the next `user_version`. Once released, an entry never changes. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE agents (
    id TEXT PRIMARY KEY,
    label TEXT NOT NULL,
    paired_at INTEGER NOT NULL,
    grants TEXT NOT NULL
  ) STRICT;

  CREATE TABLE pairings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
    token_hash TEXT NOT NULL UNIQUE
  ) STRICT;
  CREATE INDEX pairings_by_agent ON pairings (agent_id);

  CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
    first_pairing INTEGER NOT NULL,
    last_pairing INTEGER NOT NULL,
    rule TEXT NOT NULL,
    created_at INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE threads (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    unread INTEGER NOT NULL,
    last_at INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE chat (
    id INTEGER PRIMARY KEY,
    thread_id TEXT NOT NULL,
    time INTEGER NOT NULL,
    body TEXT NOT NULL,
    unsettled INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX chat_by_thread ON chat (thread_id, id);
  CREATE INDEX chat_unsettled ON chat (thread_id) WHERE unsettled;

  CREATE TABLE log (
    id INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    agent_id TEXT NOT NULL,
    agent_label TEXT NOT NULL,
    method TEXT NOT NULL,
    summary TEXT NOT NULL,
    decision TEXT NOT NULL,
    status TEXT NOT NULL,
    duration_ms REAL,
    params TEXT NOT NULL,
    error TEXT,
    diff TEXT,
    output TEXT
  ) STRICT;
  CREATE INDEX log_running ON log (id) WHERE status = 'running';
  ${CONVERSATION_TABLES}
  ${MCP_SERVER_TABLES}
  ${OAUTH_TABLES}
  ${LOCAL_APP_TABLES}
  ${UNDO_TABLES}
  ${WATCH_TABLES}
  ${DEVICE_TABLES}
  `,
];
