import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { startHost, startPaired } from '../support/host';

const KEY = 'sk-live-4f9a8b7c6d5e4f3a2b1c';

async function bothForms(options) {
  const host = await startHost(options);
  return { ...host, agents: [await host.pair('json'), await host.pair('binary', { binary: true })] };
}

test('sends long texts in binary frames to a client that asks for them', async () => {
  const text = 'naïve "quoted"\t漢🙂\n'.repeat(5000);
  const { pair } = await startHost({ files: { 'long.txt': text } });
  const agent = await pair('binary', { binary: true });
  const frames = [];
  agent.socket.on('message', (data, isBinary) => frames.push(isBinary));
  expect((await agent.call('fs.read', { path: 'long.txt' })).content).toBe(text);
  expect((await agent.call('fs.read', { path: 'long.txt', limit: 1 })).content).toHaveLength(19);
  const both = await agent.call('shell.exec', { command: 'cat long.txt; tail -n 4000 long.txt >&2' });
  expect(both).toMatchObject({ exitCode: 0, stdout: text, stderr: text.slice(19_000) });
  expect(frames).toEqual([true, false, true]);
});

test('a long text arrives whole in either form, wherever its characters fall', async () => {
  const { agents, workspace } = await bothForms();
  const character = fc.constantFrom(...'a"\\\n\0\u001bé漢\u2028\uFEFF\uFFFD🙂');
  const property = fc.asyncProperty(
    fc.string({ unit: character, minLength: 1 }),
    fc.integer({ min: 65_000, max: 140_000 }),
    async (unit, size) => {
      const text = `>${unit.repeat(Math.ceil(size / Buffer.byteLength(unit)))}`;
      writeFileSync(join(workspace, 'long.txt'), text);
      for (const agent of agents) {
        const { content } = await agent.call('fs.read', { path: 'long.txt' });
        const { stdout, stderr } = await agent.call('shell.exec', { command: 'cat long.txt; cat long.txt >&2' });
        expect([content, stdout, stderr].map((got) => got === text)).toEqual([true, true, true]);
      }
    },
  );
  await fc.assert(property, { numRuns: 25 });
});

test('a long reply is a text message of plain JSON, alone or in a batch', async () => {
  const text = 'naïve "quoted"\t漢🙂\n'.repeat(5000);
  const { agent } = await startPaired({ files: { 'long.txt': text } });
  const request = { jsonrpc: '2.0', id: 'é"', method: 'fs.read', params: { path: 'long.txt' } };
  agent.socket.send(JSON.stringify(request));
  const [data, isBinary] = await once(agent.socket, 'message');
  const [batched] = await agent.exchange(JSON.stringify([request]));
  expect(batched.result.content).toBe(text);
  expect([String(data), isBinary]).toEqual([JSON.stringify(batched), false]);
});

test('a byte order mark is left out of a long text, and bytes that are no text show as U+FFFD', async () => {
  const text = 'line\r\n'.repeat(20_000);
  const files = { 'marked.txt': `\uFEFF${text}`, 'old.txt': Buffer.from(`${text}é`, 'latin1') };
  for (const agent of (await bothForms({ files })).agents) {
    expect(await agent.call('fs.read', { path: 'marked.txt' })).toMatchObject({ content: text, bom: 'utf8' });
    expect(await agent.call('fs.read', { path: 'old.txt' })).toMatchObject({ content: `${text}\uFFFD`, lossy: true });
    expect((await agent.call('shell.exec', { command: 'cat old.txt' })).stdout).toBe(`${text}\uFFFD`);
  }
});

test('a secret is masked in a long text', async () => {
  const filler = 'é'.repeat(32_760);
  const files = { '.env': `API_KEY=${KEY}\n`, 'long.txt': filler + KEY + filler };
  const masked = `${filler}[secret:API_KEY]${filler}`;
  for (const agent of (await bothForms({ files })).agents) {
    expect((await agent.call('fs.read', { path: 'long.txt' })).content).toBe(masked);
    expect((await agent.call('shell.exec', { command: 'cat long.txt' })).stdout).toBe(masked);
  }
});

test('the log keeps the end of a long output, and no part of a secret at the cut', async () => {
  const end = '漢'.repeat(3990);
  const files = { '.env': `API_KEY=${KEY}\n`, 'long.txt': 'x'.repeat(70_000) + KEY + end };
  const { agent, owner } = await startPaired({ files });
  await agent.call('shell.exec', { command: 'cat long.txt' });
  const [{ id }] = await owner.call('log.query', {});
  expect((await owner.call('log.detail', { id })).output).toBe(`t:API_KEY]${end}\n[exit 0]`);
});

test('the log has no part of a long secret that is printed, or passed, many times', async () => {
  const key = `sk-${'4f9aQ'.repeat(39)}`;
  const lines = `Bearer ${key}\n`.repeat(100);
  const { agent, owner } = await startPaired({ files: { '.env': `API_KEY=${key}\n` } });
  await agent.call('shell.exec', { command: 'cat', stdin: lines });
  const [{ id }] = await owner.call('log.query', {});
  const { output, params } = await owner.call('log.detail', { id });
  expect(JSON.parse(params).stdin).toBe(lines.replaceAll(key, '[secret:API_KEY]'));
  expect(output).toBe(`${JSON.parse(params).stdin}\n[exit 0]`);
});

test('long replies that overlap, or wait for a slow reader, never hold one another’s text', async () => {
  const texts = [...'abcdefgh'].map((letter, index) => letter.repeat(900_000 - 100_000 * index));
  const { agents } = await bothForms({ files: Object.fromEntries(texts.entries()) });
  const readAll = (agent) =>
    Promise.all(
      texts.flatMap((text, name) => [
        agent.call('fs.read', { path: String(name) }).then(({ content }) => content === text),
        agent.call('shell.exec', { command: `cat ${name}` }).then(({ stdout }) => stdout === text),
      ]),
    );
  for (const [slow, quick] of [agents, agents.toReversed()]) {
    slow.socket.pause();
    const held = readAll(slow);
    expect([...(await readAll(quick)), ...(await readAll(quick))]).not.toContain(false);
    slow.socket.resume();
    expect(await held).not.toContain(false);
  }
});

test('a long file that was read may be overwritten, unless it has changed since', async () => {
  const text = 'line\n'.repeat(50_000);
  const { agents, workspace } = await bothForms({ files: { 'long.txt': text } });
  for (const agent of agents) {
    const write = () => agent.call('fs.write', { path: 'long.txt', content: text });
    await agent.call('fs.read', { path: 'long.txt' });
    await write();
    await agent.call('fs.read', { path: 'long.txt' });
    writeFileSync(join(workspace, 'long.txt'), text.toUpperCase());
    await expect(write()).rejects.toMatchObject({ reason: 'conflict' });
  }
});

test('overwriting a long file can give what changed', async () => {
  const text = 'line\n'.repeat(300_000);
  const { agent } = await startPaired({ files: { 'long.txt': `${text}old\n` } });
  const { diff } = await agent.call('fs.write', { path: 'long.txt', content: `${text}new\n`, diff: true });
  expect(diff).toMatch(/@@ -299998,4 \+299998,4 @@\n( line\n){3}-old\n\+new\n$/);
});
