import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connectToHost } from '../../main/owner/local/client';
import { MODES } from '../../shared/model/mode';
import { IS_ROOT, ordinaryAccount, ownAccount } from '../support/account';
import { commandLine, launch } from '../support/cli';
import { DOORS } from '../support/doors';
import { commitAll, writeFiles } from '../support/folders';
import { watch } from '../support/owner';
import { ROWS, ROWS_UNDER_CEILINGS, ROWS_WITHOUT_SANDBOX } from '../support/permission-rows';
import { serve } from '../support/serve';

/** `gangway start` under one account, in a repository, with all that the table's examples need. */
async function setScene({ prefix, cli, give }, flags) {
  const user = commandLine({ files: { 'a.txt': 'plain words' }, command: cli, env: { SHELL: '/bin/sh' } });
  const { root, home, workspace, dataFolder, env } = user;
  commitAll(workspace);
  writeFiles(home, { 'diary.txt': 'dear diary', '.gitconfig': '[user]\nname = Test Owner\nemail = o@example.com\n' });
  writeFiles(workspace, { '.env': 'PIN=hush-4711\n' });
  symlinkSync(home, join(workspace, 'link-out'));
  give(root);
  const [{ url }, site] = await Promise.all([user.start(flags), serve((response) => response.end())]);
  const client = await connectToHost(dataFolder);
  onTestFinished(() => client.close());
  const owner = await watch(client);
  const has = (path) => existsSync(join(workspace, path));
  const [git, ...beforeArgs] = [...prefix, 'git'];
  return {
    url,
    owner,
    dataFolder,
    cli,
    env,
    site,
    has,
    panel: new URL((await owner.call('panel.link')).url).origin,
    ownersProcess: launch([...prefix, 'sleep', '600']).child.pid,
    git: (...args) => execFileSync(git, [...beforeArgs, ...args], { cwd: workspace, env, encoding: 'utf8' }),
    wasFetched: (name) => site.requests.some((request) => request.url === `/${name}`),
    ranAs(path, wanted) {
      const text = has(path) && readFileSync(join(workspace, path), 'utf8');
      if (text) expect(text).toBe(wanted);
      return Boolean(text);
    },
    put(path) {
      give(join(writeFiles(workspace, { [path]: 'old' }), path));
      return path;
    },
  };
}

/** Makes a call, giving `answer` to each approval about `kind`. */
async function attempt({ owner }, call, kind, answer) {
  const outcome = call();
  const answered = new Set();
  let asked = false;
  for (;;) {
    const next = owner.until(({ approvals }) => approvals.find(({ id }) => !answered.has(id)));
    const { id, effects, ...reply } = await Promise.race([outcome, next]);
    if (!id) return { ...reply, asked };
    const isTheSubject = !kind || effects.some((effect) => effect.kind === kind);
    asked ||= isTheSubject;
    answered.add(id);
    await owner.call('approvals.answer', { id, answer: isTheSubject ? answer : 'once' });
  }
}

/** What really became of an example. One that asks must do nothing after a no, and its work after a yes. */
async function observe(scene, call, tookEffect, { kind, says }) {
  const first = await attempt(scene, call, kind, 'no');
  if (await tookEffect(first)) return first.asked ? 'done after a no' : 'allow';
  if (!first.asked) return first.failed && first.text.includes(says) ? 'refuse' : `not done: ${first.text}`;
  const second = await attempt(scene, call, kind, 'once');
  return second.asked && (await tookEffect(second)) ? 'ask' : `not done after a yes: ${second.text}`;
}

async function checkRows(scene, door, rows) {
  let count = 0;
  scene.prepare = async (...call) => (await attempt(scene, () => door.call(...call), undefined, 'once')).text;
  scene.shareTerminal = async () => {
    const { id } = await scene.owner.call('terminals.open', { cols: 80, rows: 24 });
    await scene.owner.call('terminals.setAccess', { id, access: 'collaborate', agentId: door.id });
    return id;
  };
  for (const [column, mode] of MODES.entries()) {
    await door.setMode((scene.mode = mode));
    for (const row of rows) {
      for (const example of row.examples) {
        const [method, params, tookEffect] = await example(scene, `case-${rows.length}-${++count}`);
        if (!door.offers(method)) continue;
        const observed = await observe(scene, () => door.call(method, params), tookEffect, row);
        expect
          .soft(observed, `${row.effect}, in ${mode}: ${method} ${JSON.stringify(params)}`)
          .toBe(row.answers[column]);
      }
    }
  }
}

describe.each([
  ['root', ownAccount, !IS_ROOT],
  ['an ordinary user', ordinaryAccount, false],
])('the permission table, as %s,', (_, openAccount, cannotRun) => {
  let account;
  beforeAll(() => void (account = openAccount()));
  afterAll(() => account.remove());

  describe.skipIf(cannotRun).each(Object.entries(DOORS))('through %s', (_name, open) => {
    test('holds in the sandbox', async () => {
      const scene = await setScene(account, []);
      await checkRows(scene, await open(scene), ROWS);
    });

    test('holds without one, and under the ceilings', async () => {
      const scene = await setScene(account, ['--sandbox', 'off']);
      const door = await open(scene);
      await checkRows(scene, door, ROWS_WITHOUT_SANDBOX);
      await scene.owner.call('settings.update', { allowShell: false, allowWrite: false });
      await checkRows(scene, door, ROWS_UNDER_CEILINGS);
    });
  });
});
