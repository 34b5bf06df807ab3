import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, test } from 'vitest';
import { OwnerClient } from '../../shared/owner/client';
import { writeFiles } from '../support/folders';
import { startHost, startPaired, tempFolder } from '../support/host';
import { watch } from '../support/owner';

describe('chat', () => {
  test('a message to nobody is kept, with the log, through a restart', async () => {
    const first = await startPaired({ attends: false });
    expect(await first.agent.call('agent.message', { text: 'Done', level: 'success' })).toMatchObject({
      delivered: true,
      attended: false,
    });
    await first.host.close();
    const { owner } = await startHost({ root: first.root });
    expect(owner.state.threads[first.agent.id]).toMatchObject({ title: 'tester', unread: 1 });
    expect(await owner.call('chat.history', { threadId: first.agent.id })).toMatchObject([
      { body: { text: 'Done', level: 'success' } },
    ]);
    expect(await owner.call('log.query', { search: 'done' })).toMatchObject([
      { method: 'agent.message', status: 'ok' },
    ]);
  });

  test('a question gets the answer, or its default', async () => {
    const { owner, agent } = await startPaired();
    const asked = agent.call('agent.ask', { prompt: 'Which?', defaultResponse: 'left' });
    const { id } = await owner.until((state) => state.questions[0]);
    await owner.call('chat.answer', { entryId: id, response: 'right' });
    expect(await asked).toEqual({ answered: true, response: 'right', timedOut: false });
    expect(await agent.call('agent.ask', { prompt: 'Which?', defaultResponse: 'left', timeoutMs: 1 })).toEqual({
      answered: false,
      response: 'left',
      timedOut: true,
    });
    expect(owner.state.questions).toEqual([]);
  });

  test('what the owner writes reaches the agent once, pulled or pushed', async () => {
    const { owner, agent, pair } = await startPaired();
    await owner.call('chat.send', { threadId: agent.id, text: 'pulled' });
    expect((await agent.call('agent.inbox')).messages).toMatchObject([{ text: 'pulled' }]);
    expect((await agent.call('agent.inbox')).messages).toEqual([]);

    const listener = await pair('listener', { events: true });
    const pushed = once(listener.notifications, 'agent.inbox');
    await owner.call('chat.send', { threadId: listener.id, text: 'pushed' });
    expect(await pushed).toMatchObject([{ messages: [{ text: 'pushed' }] }]);
  });

  test('progress is clamped, and a notification carries its sender', async () => {
    const { owner, agent, notices } = await startPaired();
    await agent.call('agent.progress', { status: 'Building', percent: 140 });
    await owner.until((state) => state.agents[agent.id].progress?.percent === 100);
    expect(await agent.call('agent.notify', { title: 'Built\nGangway', body: 'ok' })).toMatchObject({ shown: true });
    expect(notices.at(-1).title).toMatch(/^tester: Built.+Gangway$/);
  });
});

test('a view that falls behind is sent a bounded number of events, then a fresh snapshot', async () => {
  const { host, agent } = await startPaired();
  let held = null;
  let deliver;
  const session = host.acceptOwner((message) => (held ? held.push(message) : deliver(message)));
  const transport = {
    send: (message) => session.receive(message),
    listen: (onMessage) => (deliver = onMessage),
    close: () => session.close(),
  };
  const view = await watch(new OwnerClient(transport));
  held = [];
  await Promise.all(
    Array.from({ length: 2000 }, (_, step) => agent.call('agent.progress', { status: `step ${step}` })),
  );
  const backlog = held;
  held = null;
  expect(backlog.length).toBeLessThanOrEqual(1024);
  for (const message of backlog) deliver(message);
  expect(view.state.agents[agent.id].progress.status).toBe('step 1999');
});

describe('the data folder', () => {
  const rootWith = (files) => {
    const root = tempFolder();
    writeFiles(join(root, 'data'), files);
    return root;
  };

  test('settings saved by a Windows editor are read', async () => {
    const { owner } = await startHost({ root: rootWith({ 'settings.json': '\uFEFF{\r\n "codeLength": 8\r\n}\r\n' }) });
    expect(owner.state).toMatchObject({ settings: { codeLength: 8 }, defaultMode: 'auto' });
    expect(owner.state.problems.settings).toBeUndefined();
  });

  test.each([
    ['{"codeLength": 8, "allowShell": "no"}', '"allowShell"'],
    ['{"codeLength": 8,', 'JSON'],
  ])('damaged settings (%s) are named and kept, and the mode narrows', async (text, cause) => {
    const { owner, dataFolder } = await startHost({ root: rootWith({ 'settings.json': text }) });
    expect(owner.state.problems.settings).toContain(cause);
    expect(owner.state.defaultMode).toBe('read-only');
    await owner.call('settings.update', { theme: 'dark' });
    const copy = readdirSync(dataFolder).find((name) => name.includes('damaged'));
    expect(readFileSync(join(dataFolder, copy), 'utf8')).toBe(text);
  });

  test('a damaged database is refused and left as it was', async () => {
    const junk = 'not a database '.repeat(500);
    const root = rootWith({ 'gangway.db': junk });
    await expect(startHost({ root })).rejects.toMatchObject({ reason: 'database_damaged' });
    expect(readFileSync(join(root, 'data/gangway.db'), 'utf8')).toBe(junk);
  });

  test('a database from a newer version is refused', async () => {
    const root = rootWith({});
    const database = new DatabaseSync(join(root, 'data/gangway.db'));
    database.exec('PRAGMA user_version = 9999');
    database.close();
    await expect(startHost({ root })).rejects.toMatchObject({ reason: 'database_newer' });
  });

  test('it serves one host at a time', async () => {
    const { root } = await startHost();
    await expect(startHost({ root })).rejects.toMatchObject({ reason: 'already_running' });
  });

  test('a workspace that is missing, or is a file, is named', async () => {
    const root = tempFolder();
    mkdirSync(join(root, 'data'));
    writeFileSync(join(root, 'file'), '');
    await expect(startHost({ root, cwd: join(root, 'gone') })).rejects.toThrow(join(root, 'gone'));
    await expect(startHost({ root, cwd: join(root, 'file') })).rejects.toThrow(join(root, 'file'));
  });
});
