import { resolve } from 'node:path';
import { type McpServer, type McpServerSummary, parsePairs, parseTarget } from '../../../shared/model/mcp';
import { oneLine, plural } from '../../../shared/model/text';
import { failure } from '../../../shared/rpc/errors';
import { ask } from '../ask';
import { withOwner } from '../attach';
import { print, table } from '../output';

interface AddFlags {
  url?: string;
  header?: string[];
  env?: string[];
  cwd?: string;
}

const USAGE = 'Give a name, then a command or --url: gangway mcp add playwright npx @playwright/mcp@latest';

function asked(question: string): Promise<string> {
  if (!process.stdin.isTTY) throw failure('invalid_flags', USAGE);
  return ask(question);
}

async function targetFrom([first, ...args]: string[], url: string | undefined): Promise<McpServer> {
  if (url !== undefined && first !== undefined) throw failure('invalid_flags', 'Give a command or --url, not both.');
  if (url !== undefined) return { url };
  if (first === undefined) return parseTarget(await asked('Its command line, or its address: '));
  return /^https?:\/\//i.test(first) && args.length === 0 ? { url: first } : { command: first, args };
}

function completed(target: McpServer, { header, env, cwd }: AddFlags): McpServer {
  if ('url' in target ? (env ?? cwd) : header)
    throw failure('invalid_flags', '--header is for an address, and --env and --cwd are for a command.');
  if ('url' in target) return { ...target, headers: parsePairs(header ?? [], ':') };
  return { ...target, env: parsePairs(env ?? [], '='), cwd: cwd && resolve(cwd) };
}

function stateOf({ tools, error }: McpServerSummary): string {
  return error ?? (tools ? plural(tools.length, 'tool') : 'not reached yet');
}

export async function add(named: string | undefined, words: string[], flags: AddFlags): Promise<void> {
  const name = named ?? (await asked('A name for the server: '));
  const server = completed(await targetFrom(words, flags.url), flags);
  await withOwner(async (owner) => {
    const added = await owner.call('mcp.add', { name, server });
    print(`Added ${added.name}${added.error ? ', but it cannot be reached.' : ':'} ${stateOf(added)}`);
    if (added.error && 'command' in server && !server.cwd)
      print('It starts in your home folder, unless --cwd names another.');
  });
}

export function list({ check, json }: { check?: true; json?: true }): Promise<void> {
  return withOwner(async (owner) => {
    const saved = (await owner.call('host.state')).mcpServers;
    const servers = check ? await Promise.all(saved.map(({ name }) => owner.call('mcp.check', { name }))) : saved;
    if (check && servers.some(({ error }) => error)) process.exitCode = 1;
    if (json) return print(JSON.stringify(servers, null, 2));
    if (servers.length === 0) return print('No MCP servers. Add one with "gangway mcp add".');
    print(...table(servers.map((server) => [server.name, `${oneLine(server.target, 200)} · ${stateOf(server)}`])));
  });
}

export function remove(name: string): Promise<void> {
  return withOwner(async (owner) => {
    await owner.call('mcp.remove', { name });
    print(`Removed ${name}.`);
  });
}
