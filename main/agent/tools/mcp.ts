import { createHash } from 'node:crypto';
import { z } from 'zod';
import { clip } from '../../../shared/model/text';
import { failure, messageOf } from '../../../shared/rpc/errors';
import { hideCredentials } from '../../core/mcp/servers';
import { waitUntil } from '../../core/signals';
import type { ModelResult } from '../../core/toolbox';
import type { McpTool } from '../../store/mcp-servers';
import { type AnyTool, defineTool } from '../../tools/services';
import { type AgentTool, callTool, type McpServerSpec, type Turn } from '../runner';

type Call = (tool: string, input: Record<string, unknown>, signal: AbortSignal) => Promise<ModelResult>;

// The shortest of the providers' limits.
const MAX_NAME_CHARS = 64;
const MAX_DESCRIPTION_CHARS = 4000;
// How long a turn waits for a saved server that has never been reached.
const PATIENCE_MS = 5000;

/** What a model calls it. A name that had to be changed gets a mark, so that it stays distinct. */
export function mcpToolName(server: string, tool: string): string {
  const whole = `${server}_${tool}`;
  const plain = whole.replace(/[^\w-]/g, '_');
  if (plain === whole && whole.length <= MAX_NAME_CHARS) return whole;
  return `${plain.slice(0, MAX_NAME_CHARS - 7)}_${createHash('sha256').update(whole).digest('hex').slice(0, 6)}`;
}

/** One tool of a server, for the pipeline. What a server says of its own tools' harmlessness counts for nothing. */
export function mcpMethod(server: string, tool: string, call: Call, harmless = false): AnyTool {
  const name = `${server}/${tool}`;
  return defineTool({
    name: 'mcp.call',
    description: name,
    params: z.record(z.string(), z.unknown()),
    result: z.custom<ModelResult>(),
    plan: (input, { signal }) => ({
      summary: `Use ${name}`,
      effects: harmless ? [] : [{ kind: 'unknown', name }],
      preview: () => ({ detail: JSON.stringify(input, null, 2) }),
      async run() {
        const result = await call(tool, input, signal);
        if (result.isError) throw failure('mcp_failed', result.text);
        return result;
      },
      record: ({ text }) => ({ output: clip(text, 4000) }),
    }),
  });
}

function offer(server: string, { name, description = '', inputSchema }: McpTool, method: AnyTool): AgentTool {
  return {
    name: mcpToolName(server, name),
    description: clip(description, MAX_DESCRIPTION_CHARS),
    input: { properties: {}, ...inputSchema },
    run: (input, turn) => callTool(turn, method, input),
  };
}

function tellOf(turn: Turn, server: string, text: string): void {
  if (!turn.subtask) turn.emit({ type: 'notice', title: `The MCP server ${server} is not available`, text });
}

/** The tools of the servers that the owner has added. */
export async function savedServerTools(turn: Turn): Promise<AgentTool[]> {
  const { mcpServers } = turn.services;
  // With an allow-list, nobody is waiting for tools that have no names yet.
  const unreached = turn.options.tools ? [] : mcpServers.all().filter(({ tools }) => !tools);
  await Promise.all(
    unreached.map(async ({ name }) => {
      const error = await waitUntil<string | null>(PATIENCE_MS, turn.signal, (settle) => {
        void mcpServers.reach(name).then((reached) => settle(reached.error));
        return () => {};
      });
      if (error !== null) tellOf(turn, name, error ?? 'It has not answered yet.');
    }),
  );
  return mcpServers.all().flatMap(({ name, tools }) => {
    const call: Call = (...args) => mcpServers.call(name, ...args);
    return (tools ?? []).map((tool) => offer(name, tool, mcpMethod(name, tool.name, call)));
  });
}

async function connectForTurn(name: string, spec: McpServerSpec, turn: Turn): Promise<AgentTool[]> {
  const { signal, services } = turn;
  const { harmless, onStatus } = spec;
  const report = (error: unknown): string => {
    const message = services.secrets.maskText(messageOf(error));
    if (!signal.aborted) onStatus?.({ state: 'error', error: message });
    return message;
  };
  try {
    hideCredentials(spec, services.secrets);
    onStatus?.({ state: 'connecting' });
    const { connectMcp } = await import('../../core/mcp/connection');
    const connection = await connectMcp(spec, services, signal);
    if (signal.aborted) await connection.close();
    signal.addEventListener('abort', () => void connection.close());
    onStatus?.({ state: 'connected', tools: connection.tools.length });
    const call: Call = (...args) =>
      connection.call(...args).catch((error: unknown) => Promise.reject(failure('mcp_failed', report(error))));
    return connection.tools.map((tool) => ({
      ...offer(name, tool, mcpMethod(name, tool.name, call, harmless)),
      always: true,
    }));
  } catch (error) {
    tellOf(turn, name, report(error));
    return [];
  }
}

/** By turn, so that its sub-tasks share its connections. */
const connected = new WeakMap<AbortSignal, Promise<AgentTool[][]>>();

/** The tools of the servers that were named for this turn alone. They are closed when it ends. */
export async function turnServerTools(turn: Turn): Promise<AgentTool[]> {
  const servers = Object.entries(turn.options.mcpServers ?? {});
  if (servers.length === 0) return [];
  const tools =
    connected.get(turn.signal) ?? Promise.all(servers.map(([name, spec]) => connectForTurn(name, spec, turn)));
  connected.set(turn.signal, tools);
  return (await tools).flat();
}
