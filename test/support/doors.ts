import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { pair } from './agent';
import { scripted } from './conversation';
import { connectMcp, overHttp, overStdio } from './mcp';

const LABEL = 'tester';

/** The built-in agent's names and parameters, for the methods that it knows by other ones. */
const CODING_TOOLS = {
  'fs.read': ({ path }) => ['read', { filePath: path }],
  'fs.write': ({ path, content }) => ['write', { filePath: path, content }],
  'fs.edit': ({ path, edits: [edit] }) => [
    'edit',
    { filePath: path, oldString: edit.oldText, newString: edit.newText },
  ],
  'fs.list': (params) => ['list', params],
  'search.files': (params) => ['glob', params],
  'search.grep': (params) => ['grep', params],
  'shell.exec': (params) => ['bash', params],
  'agent.ask': ({ prompt }) => ['ask', { question: prompt }],
};

async function asPaired({ owner }, door) {
  const { id } = await owner.until(({ agents }) => Object.values(agents).find(({ label }) => label === LABEL));
  return { ...door, id, setMode: (mode) => owner.call('agents.setMode', { agentId: id, mode }) };
}

async function overMcp(started, client) {
  const { tools } = await client.listTools();
  async function invoke(name, input, first) {
    await first?.();
    const { content, isError } = await client.run(name, input);
    return { failed: isError === true, text: content[0].text };
  }
  return asPaired(started, {
    tools,
    invoke,
    offers: (method) => tools.some(({ name }) => name === method.replace('.', '_')),
    call: (method, params) => invoke(method.replace('.', '_'), params),
  });
}

async function webSocket(started) {
  const agent = await pair(started.url, { code: started.owner.state.pairing.code, agentId: LABEL });
  onTestFinished(() => agent.socket.terminate());
  const { methods } = await agent.call('rpc.discover');
  const tools = methods.map(({ name, params }) => {
    const properties = Object.fromEntries(params.map((param) => [param.name, param.schema]));
    return {
      name,
      inputSchema: { properties, required: params.flatMap((param) => (param.required ? param.name : [])) },
    };
  });
  async function invoke(method, params, first) {
    await first?.();
    return agent.call(method, params).then(
      (result) => ({ failed: false, text: JSON.stringify(result) }),
      ({ message }) => ({ failed: true, text: message }),
    );
  }
  return asPaired(started, { tools, invoke, offers: () => true, call: invoke });
}

async function mcpOverStdio(started) {
  if (!started.cli) return overMcp(started, await overStdio(started));
  const [command, ...args] = [...started.cli, 'mcp', '--name', LABEL];
  const transport = new StdioClientTransport({ command, args, env: started.env, stderr: 'ignore' });
  return overMcp(started, await connectMcp(transport));
}

async function builtIn({ owner }) {
  const model = await scripted([]);
  await owner.call('settings.update', { model: 'local/scripted', baseUrls: { local: model.baseUrl() } });
  const { id } = await owner.call('conversations.create');
  async function invoke(tool, input, first) {
    model.steps.push(async () => (await first?.(), { tool, input }), { text: 'Done.' });
    await owner.call('turns.start', { id, prompt: 'Go on.' });
    const cards = [];
    for (let result; !result;) {
      const news = await owner.call('turns.next');
      cards.push(...news.events.flatMap(({ card }) => card ?? []));
      result = news.result;
    }
    return { failed: cards.at(-1).status === 'error', text: cards.at(-1).output };
  }
  await invoke('todo', { todos: [] });
  const tools = model.requests[0].body.tools.map(({ function: tool }) => ({ ...tool, inputSchema: tool.parameters }));
  const asTool = (method, params) => CODING_TOOLS[method]?.(params) ?? [method.replace('.', '_'), params];
  return {
    id,
    tools,
    invoke,
    setMode: (mode) => owner.call('conversations.update', { id, mode, fullAccessTurns: 1000 }),
    offers: (method) => method in CODING_TOOLS || tools.some(({ name }) => name === method.replace('.', '_')),
    call: (method, params) => invoke(...asTool(method, params)),
  };
}

/**
 * Every way in for an agent, behind one face. Each takes a host's `owner`, `url` and `dataFolder`, and the `cli` and `env`
 * of one that runs apart. `call(method, params)` is for the methods that it `offers`, and gives `{failed, text}`.
 * `invoke(name, input, first)` does the same for its own `tools`, and awaits `first` just before the call.
 */
export const DOORS = {
  WebSocket: webSocket,
  'MCP over HTTP': async (started) => overMcp(started, await overHttp(started)),
  'MCP over stdio': mcpOverStdio,
  'the built-in agent': builtIn,
};
