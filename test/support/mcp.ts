import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { cliInvocation } from '../../main/os/self';

export const httpAddress = ({ url }) => url.replace('ws:', 'http:').replace(/\/$/, '');

/** The SDK's client. `stateless` chooses the newest revision, and `say` gives a result's text. */
export async function connectMcp(transport, { stateless = false } = {}) {
  const versionNegotiation = stateless ? { mode: { pin: '2026-07-28' } } : undefined;
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation });
  onTestFinished(() => client.close());
  await client.connect(transport);
  const run = (name, args, options) => client.callTool({ name, arguments: args }, options);
  return Object.assign(client, { run, say: async (...call) => (await run(...call)).content[0].text });
}

export async function tokenFor(started, agentId = 'tester') {
  const body = JSON.stringify({ code: started.owner.state.pairing.code, agentId });
  return (await (await fetch(`${httpAddress(started)}/pair`, { method: 'POST', body })).json()).token;
}

export async function overHttp(started, options) {
  const requestInit = { headers: { authorization: `Bearer ${await tokenFor(started)}` } };
  return connectMcp(
    new StreamableHTTPClientTransport(new URL(`${httpAddress(started)}/mcp`), { requestInit }),
    options,
  );
}

/** Runs the built command line against this host's data folder, and gives what it printed. */
export async function gangway({ dataFolder }, words, env = {}) {
  const { command, args } = cliInvocation(...words);
  const options = { env: { HOME: process.env.HOME, GANGWAY_HOME: dataFolder, ...env } };
  return (await promisify(execFile)(command, args, options)).stdout;
}

export function overStdio({ dataFolder }, options) {
  const { command, args } = cliInvocation('mcp', '--name', 'tester');
  const env = { GANGWAY_HOME: dataFolder };
  return connectMcp(new StdioClientTransport({ command, args, env, stderr: 'ignore' }), options);
}
