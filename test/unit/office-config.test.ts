import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { interpolate, loadManifest } from '../../main/office/config/manifest';
import { fromShell } from '../../main/office/config/variables';
import { readWorkerConfig } from '../../main/office/config/worker-config';
import { parseFrame } from '../../main/office/protocol';
import { WorkQueue } from '../../main/office/queue';
import { parseStop } from '../../main/office/stop-phrase';
import { writeFiles } from '../support/folders';
import { tempFolder } from '../support/host';

const EXAMPLES = join(import.meta.dirname, '../../examples/office');
const BASE = 'AI_HARNESS_OFFICE_URL=ws://127.0.0.1:8080\nAI_HARNESS_WORKER_TOKEN=0123\n';
const service = (lines) =>
  `version: "1"\nservices:\n  dev:\n    env_file: [base.env]\n    environment:\n      ${lines.join('\n      ')}\n`;

function read(files, { env = {}, runner = 'builtin', flags, ...choice } = {}) {
  return readWorkerConfig(
    loadManifest(choice, writeFiles(tempFolder(), { 'base.env': BASE, ...files }), env),
    runner,
    flags,
  );
}

describe('settings', () => {
  test('a .env file outranks the shell, and paths start at its folder', () => {
    const env = { WORKER_NAME: 'Shell', PORT: '4000' };
    const config = read({ 'team/.env.rita': `${BASE}WORKER_NAME=Rita` }, { file: 'team/.env.rita', env });
    expect(config).toMatchObject({
      name: 'Rita',
      site: { host: '127.0.0.1', port: 4000 },
      workspace: expect.stringMatching(/team.\.workspace$/),
    });
    expect(config.office.socketUrl.href).toBe('ws://127.0.0.1:8080/ws/workers');
  });

  test('in a manifest, environment outranks the shell, which outranks env_file', () => {
    const files = {
      'base.env': `${BASE}WORKER_NAME=File\nPORT=1\nHOST=file`,
      'agent-worker.yaml': service(['WORKER_NAME: ${WORKER_NAME} 007']),
    };
    expect(read(files, { env: { WORKER_NAME: 'Shell', PORT: '2' } })).toMatchObject({
      name: 'Shell 007',
      site: { port: 2, host: 'file' },
    });
  });

  test.for([
    ['${SET} ${UNSET}.', 'x .'],
    ['${SET:-d} ${EMPTY:-d} ${UNSET:-d}', 'x d d'],
    ['${SET-d} ${EMPTY-d} ${UNSET-d}', 'x  d'],
    ['${SET:?e} ${EMPTY?e}.', 'x .'],
    ['$${SET} $$5 ${UNSET:-${SET}}', '${SET} $5 x'],
  ])('%s gives "%s"', ([text, expanded]) => {
    expect(interpolate(text, fromShell({ SET: 'x', EMPTY: '' }))).toBe(expanded);
  });

  test('doubling every $ keeps any text as it is', async () => {
    const texts = fc.array(fc.constantFrom('$', '{', '}', 'A', ':-', '?')).map((parts) => parts.join(''));
    await fc.assert(fc.property(texts, (text) => interpolate(text.split('$').join('$$'), {}) === text));
  });

  test.for([
    ['.env', `${BASE}WORKER_NAME=dave.local`, /\.env: WORKER_NAME must start/],
    ['.env', `${BASE}WORKER_TOOLS read_file`, /\.env, line 3: WORKER_TOOLS must be written as/],
    ['.env', `${BASE}WORKER_WORKSPACE="C:\\new"`, /\.env: WORKER_WORKSPACE has a line break/],
    [
      '.env',
      `${BASE.replace('ws:', 'wss:')}AI_HARNESS_OFFICE_TLS_REJECT_UNAUTHORIZED=false`,
      /cannot be false.*NODE_EXTRA_CA_CERTS/,
    ],
    ['.env', BASE.replace('//', '//me:pw@'), /AI_HARNESS_OFFICE_URL must hold no credentials/],
    ['a.yaml', service(['PORT: ${P:?set the port}']), /a\.yaml, service dev: PORT: P is not set: set the port/],
    ['a.yaml', service(['WORKER_SKILLS: "[1]"']), /a\.yaml, service dev: WORKER_SKILLS must be JSON/],
    ['a.yaml', `\`\`\`yaml\n${service([])}\`\`\``, /a\.yaml, line 1: remove the ``` lines/],
    ['a.yaml', service([]).replace(': "1"', ':\u00A0"1"'), /a\.yaml, line 1: it has a no-break space/],
    ['a.yaml', 'services: { a: {}, b: {} }', /choose a service with --service\. It has a, b/],
  ])('a mistake in %s is named with its setting (%#)', ([file, text, message]) => {
    expect(() => read({ [file]: text }, { file })).toThrow(message);
  });

  const SAVED = {
    'with a BOM and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    'as UTF-16': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  };
  test.for(Object.keys(SAVED))('files saved %s read the same', (how) => {
    const folder = tempFolder();
    writeFileSync(join(folder, 'base.env'), SAVED[how](`${BASE}AI_HARNESS_AGENT_INSTRUCTIONS="Sois bref.\nTeste."\n`));
    writeFileSync(join(folder, 'a.yaml'), SAVED[how](service(['WORKER_DESCRIPTION: Écrit'])));
    expect(readWorkerConfig(loadManifest({ file: 'a.yaml' }, folder, {}), 'builtin')).toMatchObject({
      description: 'Écrit',
      office: { token: '0123' },
      agent: { prompts: { instructions: 'Sois bref.\nTeste.' } },
    });
  });

  test('--model outranks PROVIDER_*, whose key then goes nowhere', () => {
    const files = {
      '.env': `${BASE}PROVIDER_NAME=Ollama\nPROVIDER_URL=http://box:11434/\nPROVIDER_MODEL=qwen\nPROVIDER_API_KEY=k`,
    };
    expect(read(files).agent.options).toMatchObject({
      model: 'local/qwen',
      baseUrl: 'http://box:11434/v1',
      apiKey: 'k',
    });
    const { options } = read(files, { flags: { model: 'openai/gpt-5.5' } }).agent;
    expect(options).toMatchObject({ model: 'openai/gpt-5.5', baseUrl: undefined, apiKey: undefined });
  });

  test.for([
    ['claude', 'CLAUDE_PERMISSION_MODE=bypassPermissions'],
    ['codex', 'CODEX_SANDBOX=danger-full-access'],
  ])('%s: no file can lift the sandbox', ([runner, line]) => {
    const { agent, notes, name } = read({ '.env': BASE + line }, { runner });
    expect([agent.options.mode, notes[0]]).toEqual([undefined, expect.stringContaining('cannot lift the sandbox')]);
    expect(name).toMatch(new RegExp(`^${runner}-[\\w-]+$`));
  });

  test.for(['developer', 'research-assistant', 'designer'])(
    'the example %s loads, and has no unused setting',
    (name) => {
      const text = (file) => readFileSync(join(EXAMPLES, file), 'utf8');
      const files = { '.env': text('.env.example'), 'a.yaml': text(`${name}.yaml`) };
      expect(read(files, { file: 'a.yaml', env: { OPENROUTER_API_KEY: 'key' } }).notes).toEqual([]);
    },
  );
});

test.for([
  ['stop current task', { scope: 'current' }],
  ['@Dave the Dev, can you stop the current task?', { scope: 'current' }],
  ['Please CANCEL all tasks.', { scope: 'all' }],
  ['abort task `task-7`', { scope: 'one', id: 'task-7', certain: true }],
  ['Stop flickering', { scope: 'one', id: 'flickering', certain: false }],
  ['Stop the server from crashing', undefined],
  ['Add a button to cancel all tasks', undefined],
])('as an order to stop, "%s" is %j', ([text, order]) => {
  expect(parseStop(text, 'Dave the Dev')).toEqual(order);
});

test('a task with an id can always be answered, whatever else its frame holds', async () => {
  const names = ['message', 'priority', 'artifactUpload', 'mcpServers', 'context', 'projectId'];
  await fc.assert(
    fc.property(fc.dictionary(fc.constantFrom(...names), fc.jsonValue()), (fields) => {
      const frame = JSON.stringify({ ...fields, type: 'task', taskId: 't' });
      expect(parseFrame(frame)).toMatchObject({ taskId: 't', message: { text: expect.any(String) } });
    }),
  );
});

test('a queue runs all that is not aborted, and never more at once than it has slots', async () => {
  const jobs = fc.array(fc.record({ rank: fc.nat(2), aborted: fc.boolean() }));
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 3 }), jobs, async (slots, planned) => {
      let [active, most, status] = [0, 0];
      const queue = new WorkQueue(slots, (latest) => (status = latest));
      const work = async () => {
        most = Math.max(most, ++active);
        await Promise.resolve();
        active--;
      };
      const lives = planned.map(() => new AbortController());
      const runs = planned.map(({ rank }, at) => queue.run(work, lives[at].signal, rank));
      planned.forEach(({ aborted }, at) => aborted && lives[at].abort());
      expect((await Promise.allSettled(runs)).map((run) => run.status === 'rejected')).toEqual(
        planned.map(({ aborted }) => aborted),
      );
      expect([most <= slots, status]).toEqual([true, { active: 0, queued: 0, slots }]);
    }),
  );
});
