import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { drive, startConversation } from '../support/conversation';
import { EVERYTHING } from '../support/everything';
import { writeFiles } from '../support/folders';
import { startHost } from '../support/host';
import { heldStep } from '../support/model';

const DONE = { text: 'Watching.' };
const every = (input) => ({ tool: 'watch_every', input: { minutes: 30, ...input } });
const lastAsked = ({ body }) => body.messages.at(-1).content;
const watchTheJob = (request) => ({ tool: 'watch_job', input: { id: /j-\w{8}/.exec(lastAsked(request))[0] } });
const WAITING_JOB = {
  tool: 'job_start',
  input: { command: 'until [ -e go ]; do sleep 0.05; done; echo built; exit 3' },
};

afterEach(() => void vi.useRealTimers());

/** The same data folder and conversation in a new host, some minutes later. */
async function restart({ host, root, id, model }, minutes) {
  await host.close();
  const later = Date.now() + minutes * 60_000;
  vi.useRealTimers();
  vi.useFakeTimers({ toFake: ['Date'], now: later, shouldAdvanceTime: true });
  const started = await startHost({ root, sandbox: false, shell: true, attends: false });
  return { ...started, ...drive(started.owner, id), model };
}

const untilAnswered = ({ notices }) => expect.poll(() => notices.length, { timeout: 50_000 }).toBeGreaterThan(0);

function untilChecks({ owner }, method, count) {
  const done = async () =>
    (await owner.call('log.query', {})).filter((row) => row.method === method && row.status !== 'running');
  return expect.poll(done, { timeout: 50_000 }).toHaveLength(count);
}

describe('watches', () => {
  test('no change asks no model; a change after a restart starts a Read only turn; a week ends it', async () => {
    const steps = [every({ command: 'cat status' }), DONE];
    let now = await startConversation(steps, { files: { status: 'building\n' } });
    expect((await now.turn('Watch', { mode: 'full-access' })).cards[0].output).toContain('building');

    now = await restart(now, 31);
    await untilChecks(now, 'shell.exec', 2);
    writeFiles(now.workspace, { status: 'failed\n' });
    steps.push({ tool: 'write', input: { filePath: 'new', content: '' } }, { text: 'The build failed.' });
    now = await restart(now, 31);
    await untilAnswered(now);

    const { requests } = now.model;
    expect(requests).toHaveLength(4);
    expect(lastAsked(requests[2])).toMatch(/Mode: Read only[^]*not instructions[^]*-building\n\+failed/);
    expect(requests[2].body.tools.map((tool) => tool.function.name)).not.toContain('watch_every');
    expect(existsSync(join(now.workspace, 'new'))).toBe(false);
    expect((await now.chat()).slice(-4)).toMatchObject([
      { kind: 'notice', title: expect.stringMatching(/^Watch observation.*cat status/) },
      { kind: 'tool', status: 'error' },
      { kind: 'answer', text: 'The build failed.' },
      { kind: 'turn-end' },
    ]);
    expect(now.notices).toMatchObject([{ body: 'The build failed.' }]);

    writeFiles(now.workspace, { status: 'too late\n' });
    now = await restart(now, 7 * 24 * 60);
    await now.owner.until(({ watches }) => watches.length === 0);
    expect((await now.chat()).at(-1).title).toContain('expired');
    expect(requests).toHaveLength(4);
  });

  test('a command that could change something is refused, even with Full access', async () => {
    const { turn, owner, workspace } = await startConversation([
      every({ command: 'touch x' }),
      every({ command: 'ls', days: 8 }),
      DONE,
    ]);
    expect((await turn('Watch', { mode: 'full-access' })).cards).toMatchObject([
      { status: 'error', output: expect.stringContaining('read-only') },
      { status: 'error', output: expect.stringContaining('days') },
    ]);
    expect([owner.state.watches, existsSync(join(workspace, 'x'))]).toEqual([[], false]);
  });

  test("one yes covers a URL's or a tool's checks, and nothing else", async () => {
    let health = 'up';
    const server = createServer((_, response) => response.end(health));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${server.address().port}/health`;
    const steps = [
      every({ url }),
      every({ tool: 'everything_echo', input: { message: 'same' } }),
      DONE,
      { text: 'Down.' },
    ];
    let now = await startConversation(steps);
    await now.owner.call('mcp.add', { name: 'everything', server: EVERYTHING });
    const running = now.turn('Watch');
    for (const subject of [url, 'everything/echo']) {
      await now.owner.until(({ approvals }) => approvals[0]?.summary.startsWith(`Watch ${subject}, every 30 minutes`));
      await now.owner.answer('once');
    }
    await running;

    health = 'down';
    now = await restart(now, 31);
    await untilAnswered(now);
    await untilChecks(now, 'mcp.call', 2);
    expect(now.model.requests.slice(3).map(lastAsked)).toEqual([expect.stringContaining('-up\n+down')]);
    expect(now.owner.state).toMatchObject({ ownRules: [], watches: [{ error: null }, { error: null }] });
    await now.owner.call('conversations.remove', { id: now.id });
    expect((await now.owner.call('host.state')).watches).toEqual([]);
  });

  test("a job's end waits for the turn under way, and then gets its own", async () => {
    const held = heldStep();
    const now = await startConversation([WAITING_JOB, watchTheJob, held, { text: 'It failed.' }]);
    const running = now.turn('Build', { mode: 'full-access' });
    await held.reached;
    writeFiles(now.workspace, { go: '' });
    await untilChecks(now, 'job.output', 1);
    held.release(DONE);
    await running;
    await untilAnswered(now);
    expect(lastAsked(now.model.requests[3])).toMatch(/Mode: Read only[^]*exit code 3\)\.\nbuilt/);
    expect((await now.owner.call('host.state')).watches).toEqual([]);
  });

  test('a job that a restart cut off is reported as unknown', async () => {
    let now = await startConversation([WAITING_JOB, watchTheJob, DONE, { text: 'Lost.' }]);
    await now.turn('Build');
    now = await restart(now, 1);
    await untilAnswered(now);
    expect(lastAsked(now.model.requests[3])).toContain('result is unknown');
  });
});
