import { z } from 'zod';
import { VERSION } from '../../../../shared/version';
import type { LentTools } from '../lent-tools';
import type { Program } from '../program';
import { describeCall, isLent, LENT_SERVER, titleOf, withPlainPaths } from './tools';

const object = z.record(z.string(), z.unknown());
const controlRequest = z.object({ request_id: z.string(), request: z.looseObject({ subtype: z.string() }) });
const canUseTool = z.object({ tool_name: z.string(), tool_use_id: z.string(), input: object });
const mcpMessage = z.object({
  message: z.object({ id: z.unknown().optional(), method: z.string().optional(), params: object.default({}) }),
});

async function decide({ turn, calls }: Program, request: unknown): Promise<object> {
  const { tool_name: tool, tool_use_id: callId, input: given } = canUseTool.parse(request);
  // A lent tool passes the pipeline when it runs.
  if (isLent(tool)) return { behavior: 'allow', updatedInput: given };
  const input = withPlainPaths(given, turn.caller().workspace.cwd);
  calls.show({ callId, tool, input, title: titleOf(tool, input, turn.caller()) });
  const message = await calls.permit(callId, `claude.${tool}`, (caller) => describeCall(tool, input, caller));
  return message === undefined ? { behavior: 'allow', updatedInput: input } : { behavior: 'deny', message };
}

/** The lent tools are an MCP server whose messages travel inside Claude's own, so it needs no port and no token. */
async function serveTools({ turn }: Program, lent: LentTools, request: unknown): Promise<object> {
  const { id, method, params } = mcpMessage.parse(request).message;
  const reply = (body: object): object => ({ mcp_response: { jsonrpc: '2.0', id: id ?? 0, ...body } });
  switch (method) {
    case 'initialize': {
      const serverInfo = { name: LENT_SERVER, version: VERSION };
      return reply({ result: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo } });
    }
    case 'tools/list':
      return reply({ result: { tools: lent.definitions } });
    case 'tools/call': {
      const { text, image, failed } = await lent.call(turn, String(params.name), params.arguments ?? {});
      const content = [{ type: 'text', text }, ...(image ? [{ type: 'image', ...image }] : [])];
      return reply({ result: { content, isError: failed } });
    }
    default:
      return reply(id === undefined ? { result: {} } : { error: { code: -32601, message: 'Method not found' } });
  }
}

/** Answers one of Claude's control requests. */
export async function answerRequest(program: Program, lent: LentTools, message: unknown): Promise<void> {
  const { request_id, request } = controlRequest.parse(message);
  let response: object = { subtype: 'error', error: `Gangway does not answer ${request.subtype}.` };
  if (request.subtype === 'can_use_tool') response = { subtype: 'success', response: await decide(program, request) };
  if (request.subtype === 'mcp_message')
    response = { subtype: 'success', response: await serveTools(program, lent, request) };
  program.send({ type: 'control_response', response: { ...response, request_id } });
}
