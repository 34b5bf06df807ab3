import { z } from 'zod';
import type { McpStatus } from '../../shared/model/office';
import { failure, messageOf } from '../../shared/rpc/errors';
import type { McpServerSpec } from '../agent/runner';
import type { RemoteMcpServer } from '../core/mcp/connection';
import type { OfficeHttp } from './http';

export type ProjectServers = Record<string, RemoteMcpServer>;

const PROBE_ROUTE = '/mcp/projects/central-office/tasks/worker-connectivity';
const PROBE_MS = 30_000;
/** From the state that most needs to be seen. */
const URGENCY = ['error', 'connecting', 'connected', 'not supplied'] as const;

const suppliedSchema = z
  .record(
    z.string().regex(/^[\w-]{1,40}$/),
    z.object({
      type: z.literal('http').optional(),
      url: z.string(),
      headers: z.record(z.string(), z.string()).default({}),
    }),
  )
  .refine((servers) => Object.keys(servers).length <= 10);

export function mcpStatus(state: McpStatus['state'], more: Partial<McpStatus> = {}): McpStatus {
  return { state, tools: 0, error: null, ...more };
}

/** The headers are added at the last moment, so that nothing else holds them. */
function serverAt(http: OfficeHttp, address: string, own: Record<string, string>): RemoteMcpServer {
  return {
    url: http.url(address).href,
    fetch(url, init) {
      const headers = new Headers(init?.headers);
      for (const [name, value] of Object.entries(own)) headers.set(name, value);
      return http.fetch(http.url(String(url)), { ...init, headers: Object.fromEntries(headers) });
    },
  };
}

/** Throws unless each is an HTTP server of the office itself: a task never chooses a program to run. */
export function projectServers(http: OfficeHttp, supplied: unknown): ProjectServers {
  const { data } = suppliedSchema.safeParse(supplied ?? {});
  if (!data) throw failure('bad_mcp', 'The task\'s mcpServers must each be {type: "http", url, headers}.');
  return Object.fromEntries(
    Object.entries(data).map(([name, { url, headers }]) => [name, serverAt(http, url, headers)]),
  );
}

export function tokensIn(supplied: unknown): string[] {
  return Object.values(suppliedSchema.safeParse(supplied).data ?? {})
    .flatMap(({ headers }) => Object.entries(headers))
    .flatMap(([name, value]) => (/auth|token|key/i.test(name) ? [value.replace(/^Bearer\s+/i, '')] : []));
}

/** The one state that stands for several connections. Undefined if there are none. */
export function combine(statuses: McpStatus[]): McpStatus | undefined {
  const first = URGENCY.flatMap((state) => statuses.filter((status) => status.state === state))[0];
  return first && { ...first, tools: statuses.reduce((sum, { tools }) => sum + tools, 0) };
}

/** The office's project tools only read, so they need no permission. */
export function forTurn(servers: ProjectServers, report: (status: McpStatus) => void): Record<string, McpServerSpec> {
  const each = new Map<string, McpStatus>();
  return Object.fromEntries(
    Object.entries(servers).map(([name, server]) => {
      const onStatus: McpServerSpec['onStatus'] = (status) => {
        each.set(name, mcpStatus(status.state, status));
        report(combine([...each.values()]) as McpStatus);
      };
      return [name, { ...server, harmless: true, onStatus }];
    }),
  );
}

/** Calls one tool over a connection of its own. */
export async function callOnce(
  server: RemoteMcpServer,
  tool: string,
  input: Record<string, unknown>,
  signal: AbortSignal,
): Promise<{ text: string; tools: number }> {
  const connection = await (await import('../core/mcp/connection')).connectRemote(server, signal);
  try {
    const { text, isError } = await connection.call(tool, input, signal);
    if (isError) throw failure('mcp_failed', text);
    return { text, tools: connection.tools.length };
  } finally {
    await connection.close();
  }
}

export async function probeMcp(http: OfficeHttp, token: string, signal: AbortSignal): Promise<McpStatus> {
  const server = serverAt(http, PROBE_ROUTE, { authorization: `Bearer ${token}` });
  const timeout = AbortSignal.timeout(PROBE_MS);
  try {
    const input = { projectId: 'central-office' };
    const { tools } = await callOnce(server, 'project_get_context', input, AbortSignal.any([signal, timeout]));
    return mcpStatus('verified', { tools });
  } catch (error) {
    return mcpStatus('error', { error: timeout.aborted ? 'The office did not answer within 30 s.' : messageOf(error) });
  }
}
