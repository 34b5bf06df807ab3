import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { VARIABLES } from '../../../main/agent/runners/claude/arguments';
import { atTestEnd } from '../ending';
import { makeTempFolder, writeFiles } from '../folders';
import { NODE_LIBRARIES } from '../node';
import { folderOf } from './pinned.js';
import { splice } from './splice.js';

const PROJECT = join(import.meta.dirname, '../../..');
const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc/alternatives', '/etc/passwd', '/etc/hosts'];

// By path, so that a copy or a login that is already on the machine is never picked up.
const PROGRAMS = {
  claude: [`@anthropic-ai/claude-code-linux-${process.arch}/claude`],
  codex: ['@openai/codex/bin/codex.js', process.execPath],
  gemini: ['@google/gemini-cli/bundle/gemini.js', process.execPath],
  conformance: ['@modelcontextprotocol/conformance/dist/index.js', process.execPath],
};

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * Makes an executable that runs a pinned program in a loopback-only network namespace, with an empty environment
 * and a fresh home. It sees the system, the project and `folders`, and reaches only `ports` and later `expose`d ones.
 * `env` is set inside, and the variables named in `passEnv` are taken from whoever runs the executable.
 */
export async function isolate(peer, { ports = [], folders = [], env = {}, passEnv = [] } = {}) {
  const root = makeTempFolder();
  atTestEnd(() => rmSync(root, { recursive: true, force: true }));
  const [home, sockets, bin] = ['home', 'sockets', 'bin'].map((name) => join(root, name));
  for (const folder of [home, sockets, bin]) mkdirSync(folder);

  async function expose(port) {
    const server = createServer((client) => splice(client, connect({ port, host: '127.0.0.1', noDelay: true })));
    atTestEnd(() => void server.close());
    await once(server.listen(join(sockets, String(port))), 'listening');
  }
  for (const port of ports) await expose(port);

  const [file, ...interpreter] = PROGRAMS[peer];
  const variables = { HOME: home, PATH: `/usr/bin:/bin:${dirname(process.execPath)}`, LANG: 'C.UTF-8', ...env };
  const command = [
    ['bwrap', '--unshare-net', '--unshare-pid', '--unshare-ipc', '--die-with-parent'],
    ['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
    [...SYSTEM, process.execPath, NODE_LIBRARIES, PROJECT, folderOf(peer)].map((path) => ['--ro-bind-try', path, path]),
    [root, ...folders].map((path) => ['--bind', path, path]),
    [process.execPath, join(import.meta.dirname, 'inside.js'), sockets],
    [...interpreter, join(folderOf(peer), 'node_modules', file)],
  ].flat(2);
  const words = [
    ...Object.entries(variables).map(([name, value]) => quoted(`${name}=${value}`)),
    ...passEnv.map((name) => `\${${name}+"${name}=$${name}"}`),
    ...command.map(quoted),
  ];
  const path = join(bin, peer);
  writeFileSync(path, `#!/bin/sh\nexec /usr/bin/env -i ${words.join(' ')} "$@"\n`, { mode: 0o755 });

  /** Runs it to its end, and never rejects. */
  function run(args, { cwd = home } = {}) {
    return new Promise((resolve) => {
      const child = execFile(path, args, { cwd, env: {} }, (_, stdout, stderr) =>
        resolve({ exitCode: child.exitCode, stdout, stderr }),
      );
      child.stdin.end();
      atTestEnd(() => void child.kill());
    });
  }
  return { path, bin, home, run, expose };
}

/** Claude Code, talking to a `scriptedModel`. */
export function isolatedClaude(model, { ports = [], env, passEnv = [], ...options } = {}) {
  return isolate('claude', {
    ...options,
    passEnv: [...passEnv, ...Object.keys(VARIABLES)],
    ports: [model.port, ...ports],
    env: {
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: 'dummy',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      ...env,
    },
  });
}

/** Codex, talking to a `scriptedModel`. `config` is TOML to add to its settings, at `configPath`. */
export async function isolatedCodex(model, { ports = [], env, config = '', ...options } = {}) {
  const codex = await isolate('codex', {
    ...options,
    ports: [model.port, ...ports],
    env: { MODEL_KEY: 'dummy', ...env },
  });
  const configPath = join(codex.home, '.codex/config.toml');
  mkdirSync(dirname(configPath));
  const off = ['plugins', 'remote_plugin', 'apps', 'daemon_auto_start', 'daemon_updates', 'in_app_updates'];
  writeFileSync(
    configPath,
    `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", metrics_exporter = "none" }
features = { ${off.map((name) => `${name} = false`).join(', ')} }

[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
env_key = "MODEL_KEY"
wire_api = "responses"
${config}`,
  );
  return { ...codex, configPath };
}

/** Gemini CLI, talking to a `scriptedModel`. `settings` are added to its user's own. */
export async function isolatedGemini(model, { settings, ...options } = {}) {
  const gemini = await isolate('gemini', {
    ...options,
    ports: [model.port],
    passEnv: ['GEMINI_CLI_TRUST_WORKSPACE'],
    env: { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: model.url, GEMINI_CLI_NO_RELAUNCH: '1' },
  });
  writeFiles(gemini.home, {
    '.gemini/settings.json': JSON.stringify({
      model: { name: 'gemini-2.5-flash' },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
      ...settings,
    }),
  });
  return gemini;
}
