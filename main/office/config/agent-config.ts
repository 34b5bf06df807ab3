import { z } from 'zod';
import type { WorkerRunner } from '../../../shared/model/office';
import { parseModel, PROVIDER_IDS, PROVIDERS } from '../../../shared/model/provider';
import type { Rule } from '../../../shared/model/rule';
import type { McpServerSpec, ModelSettings, TurnOptions } from '../../agent/runner';
import { hostIn } from '../../core/typed-rule';
import type { Reader } from './reader';

/** From each name in `WORKER_TOOLS` to the runner's own tools that it stands for. The worker supplies the rest. */
export const WORKER_TOOLS: Readonly<Record<string, readonly string[]>> = {
  list_files: ['list'],
  read_file: ['read'],
  write_file: ['write', 'edit'],
  search_files: ['glob', 'grep'],
  curl: [],
  run_command: ['bash'],
  read_office_context: [],
  list_teammates: [],
  ask_teammate: [],
  generate_image: [],
  chrome_devtools: [],
};

/** How a task is done: the part of a worker's settings that a run in the test lab may change. */
export interface AgentConfig {
  runner: WorkerRunner;
  tools: string[];
  /** Hosts that commands may reach. */
  hosts: Rule[];
  /** The parts of the system prompt that were given. */
  prompts: Partial<Record<'instructions' | 'workspace' | 'tools' | 'format', string>>;
  image: { url: string; model: string; apiKey: string | undefined };
  options: TurnOptions;
}

/** What the command line can say of how tasks are done. */
export type AgentFlags = Pick<TurnOptions, 'model' | 'baseUrl' | 'apiKey' | 'maxIterations' | 'mode'>;

const DEFAULT_TOOLS = Object.keys(WORKER_TOOLS).filter((name) => !['generate_image', 'chrome_devtools'].includes(name));
const HTTP = ['http', 'https'];

const strings = z.record(z.string(), z.string());
const label = { server_label: z.string().regex(/^[\w-]{1,40}$/) };
const mcpSchema = z.object({
  mcp: z.object({
    servers: z.array(
      z.union([
        z.object({ ...label, server_url: z.url({ protocol: /^https?$/ }), headers: strings.optional() }),
        z.object({ ...label, command: z.string(), args: z.array(z.string()).optional(), env: strings.optional() }),
      ]),
    ),
  }),
});

function bare(url: URL | undefined): string | undefined {
  return url?.href.replace(/\/+$/, '');
}

function readTools(read: Reader): string[] {
  const tools = read.list('WORKER_TOOLS');
  const unknown = tools.find((name) => !Object.hasOwn(WORKER_TOOLS, name));
  if (unknown)
    throw read.mistake('WORKER_TOOLS', `names ${unknown}. The tools are ${Object.keys(WORKER_TOOLS).join(', ')}.`);
  return read.isGiven('WORKER_TOOLS') ? tools : DEFAULT_TOOLS;
}

function readHosts(read: Reader): Rule[] {
  return read.list('WORKER_ALLOW_HOSTS').map((typed) => {
    if (typed === 'registries') return { kind: 'registries' };
    const host = hostIn(typed);
    if (!host)
      throw read.mistake('WORKER_ALLOW_HOSTS', 'must list hosts, such as example.com, *.example.com or registries.');
    return { kind: 'host', host };
  });
}

function readMcpServers(read: Reader): Record<string, McpServerSpec> {
  const shape = '{"mcp": {"servers": [{"server_label": "docs", "server_url": "https://…"}]}}';
  const servers: Record<string, McpServerSpec> = {};
  for (const { server_label, ...server } of read.json('AI_HARNESS_MCP_SERVERS', mcpSchema, shape)?.mcp.servers ?? [])
    servers[server_label] = 'server_url' in server ? { url: server.server_url, headers: server.headers } : server;
  return servers;
}

function readProvider(read: Reader): ModelSettings {
  const provider = read.text('PROVIDER_NAME')?.toLowerCase() ?? '';
  const url = bare(read.url('PROVIDER_URL', HTTP));
  const apiKey = read.text('PROVIDER_API_KEY');
  const name = read.text('PROVIDER_MODEL');
  if (name === undefined) {
    if (provider || url) throw read.mistake('PROVIDER_MODEL', 'must be set to the name of a model.');
    return {};
  }
  if (provider.startsWith('ollama'))
    return { model: `local/${name}`, baseUrl: url && `${url.replace(/\/v1$/, '')}/v1`, apiKey };
  // A provider's stored key goes only to that provider's own address.
  const known = PROVIDER_IDS.find((id) => (url ? PROVIDERS[id].baseUrl === url : id === provider));
  if (!known && !url) throw read.mistake('PROVIDER_URL', 'must be set to the address of an OpenAI-compatible API.');
  return { model: `${known ?? 'local'}/${name}`, baseUrl: url, apiKey };
}

function readBuiltin(read: Reader, flags: ModelSettings): TurnOptions {
  const chosen: ModelSettings =
    flags.model === undefined ? readProvider(read) : { model: flags.model, apiKey: flags.apiKey };
  chosen.baseUrl = flags.baseUrl ?? chosen.baseUrl;
  const names = chosen.model === undefined ? [] : PROVIDERS[parseModel(chosen.model).provider].variables;
  return { ...chosen, apiKey: chosen.apiKey ?? names.map((name) => read.text(name)).find(Boolean) };
}

/** A bare name is sought on the PATH. */
function readExecutable(read: Reader, name: string): string | undefined {
  const typed = read.text(name);
  return typed && /[\\/]/.test(typed) ? read.path(name, typed) : typed;
}

function noteNoBypass(read: Reader, name: string): void {
  read.notes.push(`${name} cannot lift the sandbox. Only --mode full-access does.`);
}

function readClaude(read: Reader, flags: ModelSettings): TurnOptions {
  const modes = ['bypassPermissions', 'auto', 'acceptEdits', 'dontAsk', 'default', 'manual', 'plan'] as const;
  const mode = read.choice('CLAUDE_PERMISSION_MODE', modes) ?? 'auto';
  if (mode === 'bypassPermissions') noteNoBypass(read, 'CLAUDE_PERMISSION_MODE');
  return {
    model: flags.model ?? read.text('CLAUDE_MODEL'),
    executable: readExecutable(read, 'CLAUDE_EXECUTABLE'),
    ephemeral: true,
    allowShell: mode !== 'acceptEdits',
    mode: modes.indexOf(mode) > modes.indexOf('acceptEdits') ? 'read-only' : undefined,
  };
}

function readCodex(read: Reader, flags: ModelSettings): TurnOptions {
  const sandbox = read.choice('CODEX_SANDBOX', ['workspace-write', 'read-only', 'danger-full-access']);
  if (sandbox === 'danger-full-access') noteNoBypass(read, 'CODEX_SANDBOX');
  return {
    model: flags.model ?? read.text('CODEX_MODEL'),
    executable: readExecutable(read, 'CODEX_EXECUTABLE'),
    profile: read.text('CODEX_PROFILE'),
    ephemeral: read.flag('CODEX_EPHEMERAL'),
    mode: sandbox === 'read-only' ? 'read-only' : undefined,
  };
}

function readImage(read: Reader): AgentConfig['image'] {
  const url = bare(read.url('OPENROUTER_URL', HTTP)) ?? PROVIDERS.openrouter.baseUrl;
  const providerUrl = bare(read.url('PROVIDER_URL', HTTP));
  // Another provider's key must not be sent to OpenRouter.
  const sharesKey = providerUrl ? providerUrl === url : read.text('PROVIDER_NAME')?.toLowerCase() === 'openrouter';
  return {
    url,
    model: read.text('OPENROUTER_IMAGE_MODEL') ?? 'openai/gpt-image-2',
    apiKey: read.text('OPENROUTER_API_KEY') ?? (sharesKey ? read.text('PROVIDER_API_KEY') : undefined),
  };
}

/** `flags` holds only what was given on the command line. */
export function readAgentConfig(read: Reader, runner: WorkerRunner, flags: AgentFlags): AgentConfig {
  const tools = readTools(read);
  const own = { builtin: readBuiltin, claude: readClaude, codex: readCodex }[runner](read, flags);
  return {
    runner,
    tools,
    hosts: readHosts(read),
    prompts: {
      instructions: read.text('AI_HARNESS_AGENT_INSTRUCTIONS'),
      workspace: read.text('AI_HARNESS_WORKSPACE_CONTEXT'),
      tools: read.text('AI_HARNESS_TOOL_CONTRACT'),
      format: read.text('AI_HARNESS_RESPONSE_FORMAT'),
    },
    image: readImage(read),
    options: {
      ...own,
      mode: flags.mode ?? own.mode,
      tools: tools.flatMap((name) => WORKER_TOOLS[name] ?? []),
      mcpServers: readMcpServers(read),
      maxIterations: flags.maxIterations ?? read.number('WORKER_MAX_TURNS', 30),
      variables: Object.fromEntries(Object.entries(read.manifest.variables).map(([name, { value }]) => [name, value])),
    },
  };
}
