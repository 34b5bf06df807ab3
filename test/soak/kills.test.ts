import { once } from 'node:events';
import { mkdirSync, rmSync, watch } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { commandLine, launch } from '../support/cli';
import { scripted } from '../support/conversation';
import { snapshot } from '../support/tree';
import { audit, boot, CLI, expectNoProcessLeft, report, scale, times } from './support/rig';
import { newVersion } from './support/versions.js';

const KILLS = scale(2, 50);
const moments = (withinMs) => fc.sample(fc.noBias(fc.nat(withinMs)), { numRuns: KILLS });
const latestCall = async ({ owner }) => (await owner.call('log.query', { limit: 1 }))[0].id;

/** Lets `work` go round until the host is killed, `ms` after it starts. Any other failure is the test's. */
async function killDuring(user, host, ms, ...works) {
  let killed = false;
  const loops = works.map(async (work) => {
    try {
      for (let round = 0; ; round++) await work(round);
    } catch (error) {
      if (!killed) throw error;
    }
  });
  await Promise.race([pause(ms), ...loops]);
  killed = host.child.kill('SIGKILL');
  await Promise.all([host.ended, ...loops]);
  await expectNoProcessLeft(user);
}

/** Starts again, and checks the files once the host has taken in what the last one left. */
async function recover(user) {
  const host = await boot(user);
  await host.owner.call('undo.preview', { fromCall: Number.MAX_SAFE_INTEGER });
  audit(user.dataFolder, [user.workspace]);
  expect(host.owner.state.problems).toEqual({});
  return host;
}

describe('kill -9', () => {
  test('during writes leaves each file whole, logged and undoable', async () => {
    const user = commandLine();
    let host = await boot(user);
    const { token } = await host.pair();
    for (const ms of await moments(150)) {
      const agent = await host.resume(token);
      const write = (path, bytes) => agent.call('fs.write', { path, content: newVersion(bytes) });
      await write('kept/a.whole', 5000);
      await agent.call('shell.exec', { command: 'sleep 300 &' });
      await agent.call('terminal.open', { command: 'echo up; sleep 300' });
      const [before, since] = [snapshot(user.workspace), await latestCall(host)];
      await killDuring(
        user,
        host,
        ms,
        () => write('kept/a.whole', 2_000_000),
        (round) => write(`new/${round % 5}/b.whole`, 500),
        (round) => agent.call('fs.copy', { from: 'kept/a.whole', to: `copy-${round % 2}.whole` }),
        (round) => agent.call('shell.exec', { command: `echo ${round} >> count` }),
      );
      host = await recover(user);
      await host.owner.call('undo.apply', { fromCall: since + 1, onConflict: 'overwrite' });
      expect(snapshot(user.workspace)).toEqual(before);
    }
    report({ kills: KILLS });
  });

  test('during an undo leaves each file whole, and the undo can be finished', async () => {
    const user = commandLine();
    let host = await boot(user);
    const first = await host.pair();
    const paths = times(60, (index) => `${index % 6}/${index}.whole`);
    const writeAll = (agent, some) =>
      Promise.all(some.map((path, index) => agent.call('fs.write', { path, content: newVersion(index * 2000 + 1) })));
    await writeAll(first, paths);
    const before = snapshot(user.workspace);
    for (const ms of await moments(60)) {
      const agent = await host.resume(first.token);
      const undo = { fromCall: (await latestCall(host)) + 1, agentId: first.id, onConflict: 'overwrite' };
      await writeAll(agent, paths.slice(20));
      await agent.call('fs.rm', { path: '0', recursive: true });
      await killDuring(user, host, ms, () => host.owner.call('undo.apply', undo));
      host = await recover(user);
      await host.owner.call('undo.apply', undo);
      expect(snapshot(user.workspace)).toEqual(before);
    }
    report({ kills: KILLS });
  });

  test('during migrations leaves a data folder that opens', async () => {
    const user = commandLine();
    for (const ms of await moments(25)) {
      rmSync(user.dataFolder, { recursive: true, force: true });
      mkdirSync(user.dataFolder);
      const watcher = watch(user.dataFolder, (_, name) => name === 'gangway.db' && watcher.emit('created'));
      const command = [process.execPath, CLI, 'start', '--port', '0'];
      const doomed = launch(command, { cwd: user.workspace, env: user.env });
      await once(watcher, 'created').finally(() => watcher.close());
      await pause(ms);
      doomed.child.kill('SIGKILL');
      await doomed.ended;
      const host = await boot(user);
      await (await host.pair()).call('fs.write', { path: 'a.whole', content: newVersion() });
      host.child.kill();
      await host.ended;
      audit(user.dataFolder, [user.workspace]);
    }
    await expectNoProcessLeft(user);
    report({ kills: KILLS });
  });

  test("during the built-in agent's turn leaves a conversation that resumes", async () => {
    const user = commandLine();
    const model = await scripted([]);
    let host = await boot(user);
    await host.owner.call('settings.update', { model: 'local/scripted', baseUrls: { local: model.baseUrl() } });
    const work = (index) => ({
      calls: [
        ['write', { filePath: `${index}.whole`, content: newVersion() }],
        ['bash', { command: 'sleep 300 & touch ran' }],
      ],
    });
    async function turn(id, steps) {
      model.steps.splice(0, Infinity, ...steps, { text: 'Done.' });
      await host.owner.call('turns.start', { id, prompt: 'Go on.' });
      let result;
      while (!result) ({ result } = await host.owner.call('turns.next'));
      expect(result).toMatchObject({ outcome: 'natural', text: 'Done.' });
    }
    for (const ms of await moments(250)) {
      const { id } = await host.owner.call('conversations.create');
      await turn(id, []);
      await killDuring(user, host, ms, () => turn(id, times(5, work)));
      host = await recover(user);
      await turn(id, []);
      // A provider refuses a history in which a call has no result.
      const { messages } = model.requests.at(-1).body;
      const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.id));
      expect(messages.flatMap(({ tool_call_id = [] }) => tool_call_id)).toEqual(calls);
    }
    report({ kills: KILLS });
  });
});
