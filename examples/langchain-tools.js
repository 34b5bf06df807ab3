// Gives a LangChain agent some of Gangway's methods as tools. It needs `npm install @langchain/core`.
//
//   const gangway = await connect({ code: '123456', agentId: 'langchain', tokenFile: '.gangway-token' });
//   const agent = createAgent({ model, tools: await gangwayTools(gangway) });
import { tool } from '@langchain/core/tools';

const METHODS = ['fs.read', 'fs.edit', 'fs.write', 'search.grep', 'shell.exec', 'agent.ask'];

/** `gangway` is a client from `connect`. The descriptions and schemas come from the host. */
export async function gangwayTools(gangway, wanted = METHODS) {
  const { methods } = await gangway.call('rpc.discover');
  return methods
    .filter(({ name }) => wanted.includes(name))
    .map(({ name, description, params }) =>
      tool(
        // A refusal says what to do next, so the model should read it too.
        (input) => gangway.call(name, input).then(JSON.stringify, (error) => `Error: ${error.message}`),
        {
          name: name.replace('.', '_'),
          description,
          schema: {
            type: 'object',
            properties: Object.fromEntries(params.map((param) => [param.name, param.schema])),
            required: params.filter((param) => param.required).map((param) => param.name),
          },
        },
      ),
    );
}
