import type { McpServer } from '../../shared/model/mcp';
import type { Database } from './database';

export const MCP_SERVER_TABLES = `
  CREATE TABLE mcp_servers (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    server TEXT NOT NULL,
    tools TEXT NOT NULL
  ) STRICT;
`;

export interface McpTool {
  name: string;
  description?: string;
  inputSchema: Record<string, unknown>;
}

export interface SavedMcpServer {
  name: string;
  server: McpServer;
  /** As it last listed them, or null if it never has. */
  tools: McpTool[] | null;
}

export class McpServerStore {
  constructor(private readonly database: Database) {}

  all(): SavedMcpServer[] {
    const rows = this.database.all<Record<keyof SavedMcpServer, string>>('SELECT * FROM mcp_servers ORDER BY name');
    return rows.map(({ name, server, tools }) => ({ name, server: JSON.parse(server), tools: JSON.parse(tools) }));
  }

  save({ name, server, tools }: SavedMcpServer): void {
    const sql = 'INSERT OR REPLACE INTO mcp_servers VALUES (?, ?, ?)';
    this.database.run(sql, name, JSON.stringify(server), JSON.stringify(tools));
  }

  remove(name: string): void {
    this.database.run('DELETE FROM mcp_servers WHERE name = ?', name);
  }
}
