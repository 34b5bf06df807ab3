// Runs inside a loopback-only network namespace: plays the model, launches each side in turn, and prints their times.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';

const { folder, rounds, opencode, cli } = JSON.parse(process.argv[2]);
const MODEL = 'anthropic/claude-sonnet-4-5';
const PROMPT = 'Say what this project does';
// A first launch makes databases and fills caches.
const WARM_UPS = 2;

let onRequest;
const server = createServer((request, response) => {
  if (request.url.endsWith('/messages')) onRequest(performance.now());
  // A refusal that is not worth a retry lets each side end as it normally would.
  const error = { type: 'error', error: { type: 'invalid_request_error', message: 'That is all.' } };
  request
    .resume()
    .on('end', () => response.writeHead(400, { 'content-type': 'application/json' }).end(JSON.stringify(error)));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const baseURL = `http://127.0.0.1:${server.address().port}/v1`;

const SIDES = {
  gangway: { command: [process.execPath, cli, 'run', '--model', MODEL, '--base-url', baseURL, PROMPT] },
  opencode: {
    command: [opencode, 'run', '--model', MODEL, PROMPT],
    // All that it would otherwise try to download is off, so that it loses no time to the missing network.
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { anthropic: { options: { baseURL } } }, share: 'disabled' }),
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_PURE: '1',
    },
  },
};

async function time(name) {
  const { command, env } = SIDES[name];
  const home = join(folder, name);
  mkdirSync(home, { recursive: true });
  const common = { HOME: home, PATH: `/usr/bin:/bin:${dirname(process.execPath)}`, ANTHROPIC_API_KEY: 'dummy' };
  const options = { cwd: join(folder, 'project'), env: { ...common, ...env }, timeout: 120_000 };
  let askedAt;
  onRequest = (now) => (askedAt ??= now);
  const startedAt = performance.now();
  const child = spawn(command[0], command.slice(1), { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  let complaints = '';
  child.stderr.on('data', (chunk) => (complaints += chunk));
  await once(child, 'exit');
  if (askedAt === undefined) throw new Error(`${name} never asked the model: ${complaints}`);
  return askedAt - startedAt;
}

const samples = { gangway: [], opencode: [] };
for (let round = -WARM_UPS; round < rounds; round++) {
  for (const name of Object.keys(SIDES)) {
    const ms = await time(name);
    if (round >= 0) samples[name].push(ms);
  }
}
process.stdout.write(JSON.stringify(samples), () => process.exit());
