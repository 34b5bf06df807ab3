import type { McpServer, McpServerSummary } from '../../../shared/model/mcp';
import { oneLine } from '../../../shared/model/text';
import { failure, messageOf } from '../../../shared/rpc/errors';
import type { McpServerStore, SavedMcpServer } from '../../store/mcp-servers';
import type { Events } from '../events';
import type { Secrets } from '../secrets';
import { childOf } from '../signals';
import type { ModelResult } from '../toolbox';
import type { McpConnection, McpParts } from './connection';

interface Entry extends SavedMcpServer {
  error: string | null;
  link?: { connecting: Promise<McpConnection>; life: AbortController; idle: NodeJS.Timeout };
}

// Long enough that a browser keeps its pages while the owner thinks.
const IDLE_MS = 30 * 60_000;

/** Masks the credentials that a server is given, wherever they may turn up. */
export function hideCredentials(server: McpServer, secrets: Secrets): void {
  if (!('url' in server)) return secrets.learn(server.env ?? {});
  for (const [name, value] of [...Object.entries(server.headers ?? {}), ...new URL(server.url).searchParams]) {
    const variable = name.replace(/^authorization$/i, 'MCP_TOKEN').replaceAll('-', '_');
    secrets.learn({ [variable]: value.replace(/^\w+ +/, '') });
  }
}

/** The servers that the owner has added. Their tools are remembered, so each starts only when one is called. */
export class McpServers {
  private readonly entries = new Map<string, Entry>();

  constructor(
    private readonly store: McpServerStore,
    private readonly parts: McpParts & { events: Events; secrets: Secrets },
    private readonly life: AbortSignal,
  ) {
    for (const saved of store.all()) this.enter(saved);
    this.publish();
  }

  all(): SavedMcpServer[] {
    return [...this.entries.values()];
  }

  /** One that cannot be reached is kept all the same, with the reason. */
  add(name: string, server: McpServer): Promise<McpServerSummary> {
    if (this.entries.has(name.toLowerCase()))
      throw failure('exists', `There is already an MCP server named ${name}. Remove it first.`);
    this.store.save({ name, server, tools: null });
    this.enter({ name, server, tools: null });
    this.publish();
    return this.check(name);
  }

  /** Gives its name as it was saved. */
  async remove(name: string): Promise<string> {
    const entry = this.named(name);
    this.store.remove(name);
    this.entries.delete(name.toLowerCase());
    this.publish();
    await this.disconnect(entry);
    return entry.name;
  }

  /** Connects afresh, and takes its list of tools again. */
  async check(name: string): Promise<McpServerSummary> {
    await this.disconnect(this.named(name));
    return this.reach(name);
  }

  async reach(name: string): Promise<McpServerSummary> {
    const entry = this.named(name);
    await this.connection(entry).catch(() => {});
    return this.summaryOf(entry);
  }

  async call(name: string, tool: string, input: Record<string, unknown>, signal: AbortSignal): Promise<ModelResult> {
    const entry = this.named(name);
    // Stop must not wait for a slow start, which other conversations may be sharing.
    const waiting = childOf(signal);
    const stopped = new Promise<never>((_, reject) => (waiting.signal.onabort = () => reject(signal.reason)));
    const connection = await Promise.race([this.connection(entry), stopped]).finally(() => waiting.abort());
    return connection.call(tool, input, signal);
  }

  async close(): Promise<void> {
    await Promise.all([...this.entries.values()].map((entry) => this.disconnect(entry)));
  }

  private enter(saved: SavedMcpServer): void {
    hideCredentials(saved.server, this.parts.secrets);
    this.entries.set(saved.name.toLowerCase(), { ...saved, error: null });
  }

  private named(name: string): Entry {
    const entry = this.entries.get(name.toLowerCase());
    if (!entry) throw failure('not_found', `There is no MCP server named ${oneLine(name, 60)}.`);
    return entry;
  }

  private async connection(entry: Entry): Promise<McpConnection> {
    const known = entry.link;
    if (known && (await known.connecting).isLost() && entry.link === known) void this.disconnect(entry);
    if (!entry.link) {
      const life = childOf(this.life);
      const idle = setTimeout(() => void this.disconnect(entry), IDLE_MS).unref();
      entry.link = { life, idle, connecting: this.connect(entry, life.signal) };
    }
    entry.link.idle.refresh();
    return entry.link.connecting;
  }

  private async connect(entry: Entry, signal: AbortSignal): Promise<McpConnection> {
    const { connectMcp } = await import('./connection');
    try {
      const connection = await connectMcp(entry.server, this.parts, signal);
      Object.assign(entry, { tools: connection.tools, error: null });
      // It may have been removed meanwhile.
      if (!signal.aborted) this.store.save(entry);
      return connection;
    } catch (error) {
      if (!signal.aborted) {
        entry.error = messageOf(error);
        void this.disconnect(entry);
      }
      throw failure('mcp_unreachable', `The MCP server ${entry.name} cannot be reached. ${messageOf(error)}`);
    } finally {
      this.publish();
    }
  }

  private async disconnect(entry: Entry): Promise<void> {
    const { link } = entry;
    entry.link = undefined;
    clearTimeout(link?.idle);
    link?.life.abort();
    await link?.connecting.then((connection) => connection.close()).catch(() => {});
  }

  private summaryOf({ name, server, tools, error }: Entry): McpServerSummary {
    const target = 'url' in server ? server.url : [server.command, ...(server.args ?? [])].join(' ');
    return this.parts.secrets.mask({ name, target, tools: tools?.map((tool) => tool.name) ?? null, error });
  }

  private publish(): void {
    this.parts.events.set({ mcpServers: [...this.entries.values()].map((entry) => this.summaryOf(entry)) });
  }
}
