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
  const names = (await client.listTools()).tools.map(({ name }) => name);
  return asPaired(started, {
    offers: (method) => names.includes(method.replace('.', '_')),
    async call(method, params) {
      const { content, isError } = await client.run(method.replace('.', '_'), params);
      return { failed: isError === true, text: content[0].text };
    },
  });
}

async function webSocket(started) {
  const agent = await pair(started.url, { code: started.owner.state.pairing.code, agentId: LABEL });
  onTestFinished(() => agent.socket.terminate());
  return asPaired(started, {
    offers: () => true,
    call: (method, params) =>
      agent.call(method, params).then(
        (result) => ({ failed: false, text: JSON.stringify(result) }),
        ({ message }) => ({ failed: true, text: message }),
      ),
  });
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
  return {
    id,
    setMode: (mode) => owner.call('conversations.update', { id, mode, fullAccessTurns: 1000 }),
    offers: (method) => method in CODING_TOOLS || /^(job|terminal)\.(?!output|resize)/.test(method),
    async call(method, params) {
      const [tool, input] = CODING_TOOLS[method]?.(params) ?? [method.replace('.', '_'), params];
      model.steps.push({ tool, input }, { text: 'Done.' });
      await owner.call('turns.start', { id, prompt: 'Go on.' });
      const cards = [];
      for (let result; !result;) {
        const news = await owner.call('turns.next');
        cards.push(...news.events.flatMap(({ card }) => card ?? []));
        result = news.result;
      }
      return { failed: cards.at(-1).status === 'error', text: cards.at(-1).output };
    },
  };
}

/**
 * Every way in for an agent, behind one face: `offers(method)`, `call(method, params)` giving `{failed, text}`, and
 * `setMode(mode)`. Each takes a host's `owner`, `url` and `dataFolder`, and the `cli` and `env` of one that runs apart.
 */
export const DOORS = {
  WebSocket: webSocket,
  'MCP over HTTP': async (started) => overMcp(started, await overHttp(started)),
  'MCP over stdio': mcpOverStdio,
  'the built-in agent': builtIn,
};
