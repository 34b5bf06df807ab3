import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { atTestEnd } from '../ending';

const textOf = (content) => (typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join('\n'));

/** The APIs: how to find the tool results in a request, and the events that stream one step. */
const APIS = {
  '/v1/messages': {
    results: ({ messages }) =>
      messages
        .flatMap(({ content }) => content)
        .flatMap((block) => (block.type === 'tool_result' ? [textOf(block.content ?? '')] : [])),
    events({ text, tool, server, input = {} }, id) {
      const name = server ? `mcp__${server}__${tool}` : tool;
      const usage = { input_tokens: 1, output_tokens: 1 };
      const [block, delta] = tool
        ? [
            { type: 'tool_use', id: `toolu_${id}`, name, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(input) },
          ]
        : [
            { type: 'text', text: '' },
            { type: 'text_delta', text },
          ];
      const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage };
      return [
        { type: 'message_start', message },
        { type: 'content_block_start', index: 0, content_block: block },
        { type: 'content_block_delta', index: 0, delta },
        { type: 'content_block_stop', index: 0 },
        { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
        { type: 'message_stop' },
      ];
    },
  },
  streamGenerateContent: {
    results: ({ contents }) =>
      contents
        .flatMap(({ parts }) => parts)
        .flatMap((part) => (part.functionResponse ? [JSON.stringify(part.functionResponse.response)] : [])),
    events({ text, tool, input = {} }) {
      const content = { role: 'model', parts: [tool ? { functionCall: { name: tool, args: input } } : { text }] };
      return [{ candidates: [{ content, finishReason: 'STOP' }] }];
    },
  },
  '/v1/responses': {
    results: ({ input }) => input.flatMap((item) => (item.type?.endsWith('call_output') ? [textOf(item.output)] : [])),
    events({ text, tool, server, input = {} }, id) {
      const call =
        typeof input === 'string'
          ? { type: 'custom_tool_call', input }
          : { type: 'function_call', arguments: JSON.stringify(input) };
      const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
      const item = tool
        ? { ...call, call_id: `call_${id}`, name: tool, namespace: server && `mcp__${server}` }
        : { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] };
      return [
        { type: 'response.created', response: { id: `resp_${id}` } },
        { type: 'response.output_item.done', item },
        { type: 'response.completed', response: { id: `resp_${id}`, usage } },
      ];
    },
  },
};

/**
 * A model for Claude Code, Codex and Gemini that takes one step for each request. A step is `{text}`, `{tool, input}`,
 * with `server` for an MCP tool, `{status, text}` for an HTTP error, or a function (which may wait) from the tool
 * results so far to one of those.
 */
export async function scriptedModel(steps) {
  const model = { requests: [], results: [], port: 0, url: '' };
  const server = createServer(async (request, response) => {
    const api = APIS[new URL(request.url, model.url).pathname.split(':').at(-1)];
    if (!api || request.method !== 'POST') return void response.writeHead(404).end();
    const body = await json(request);
    // Requests without tools are the program's own chores, such as naming the conversation.
    let step = { text: 'Done.' };
    if (body.tools?.length || body.input?.some((item) => item.tools)) {
      model.results = api.results(body);
      step = steps[model.requests.push(body) - 1] ?? step;
    }
    const id = model.requests.length;
    if (typeof step === 'function') step = await step(model.results);
    if (step.status) return void response.writeHead(step.status).end(JSON.stringify({ error: { message: step.text } }));
    const events = api.events(step, id);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(
      events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join(''),
    );
  });
  atTestEnd(() => void server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  model.port = server.address().port;
  model.url = `http://127.0.0.1:${model.port}`;
  return model;
}
