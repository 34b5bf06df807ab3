import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  PROTOCOL_VERSION_META_KEY,
  type RequestId,
  Server,
  SERVER_INFO_META_KEY,
} from '@modelcontextprotocol/server';
import { VERSION } from '../../../shared/version';
import type { ModelTool } from '../../core/toolbox';
import type { McpSession } from './session';

export const STATELESS_REVISION = '2026-07-28';

const IDENTITY = { name: 'gangway', title: 'Gangway', version: VERSION };
const STATELESS_FIELDS = { resultType: 'complete', _meta: { [SERVER_INFO_META_KEY]: IDENTITY } };
const INSTRUCTIONS =
  "These tools work on the owner's computer, in a workspace folder that agent_whoami names. Paths are relative to it. " +
  'Some calls wait while the owner is asked. If one is refused, say so rather than look for a way round.';

/** Request ids are unique only within one client, which `scope` names. */
export function keyOf(scope: string, id: unknown): string {
  return `${scope} ${typeof id} ${String(id)}`;
}

/** The SDK's server, which speaks every revision. */
export function serverFor(session: McpSession, tools: ModelTool[], scope: string): Server {
  const server = new Server(IDENTITY, { capabilities: { tools: {} }, instructions: INSTRUCTIONS });
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq: { id, signal } }) => {
    const exchange = session.call(keyOf(scope, id), params.name, params.arguments);
    signal.addEventListener('abort', () => exchange.cancel());
    return (await exchange.reply) ?? { content: [], isError: true };
  });
  server.setNotificationHandler('notifications/cancelled', ({ params }) =>
    session.cancel(keyOf(scope, params.requestId)),
  );
  return server;
}

export interface PlainCall {
  id: RequestId;
  name: string;
  args: Record<string, unknown> | undefined;
  stateless: boolean;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * Recognises an ordinary `tools/call`. Nearly every message is one, and the SDK spends several times longer on it
 * than most tools do, so these go straight to the session. Anything unusual is left to the SDK.
 */
export function plainCallIn(message: unknown): PlainCall | undefined {
  if (!isObject(message) || message.method !== 'tools/call' || message.jsonrpc !== '2.0') return undefined;
  const { id, params } = message;
  if (!isObject(params) || !(typeof id === 'string' || (typeof id === 'number' && Number.isInteger(id))))
    return undefined;
  const { name, arguments: args, _meta: meta = {}, task } = params;
  if (typeof name !== 'string' || !(args === undefined || isObject(args)) || !isObject(meta) || task) return undefined;
  const revision = meta[PROTOCOL_VERSION_META_KEY];
  const stateless = revision === STATELESS_REVISION && isObject(meta[CLIENT_CAPABILITIES_META_KEY]);
  return stateless || revision === undefined ? { id, name, args, stateless } : undefined;
}

export function replyTo({ id, stateless }: PlainCall, result: CallToolResult): string {
  return JSON.stringify({ jsonrpc: '2.0', id, result: stateless ? { ...result, ...STATELESS_FIELDS } : result });
}
