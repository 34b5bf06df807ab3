import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Workspace } from '../../main/core/workspace';
import { RpcError } from '../../shared/rpc/errors';
import { writeFiles } from '../support/folders';
import { startPaired, tempFolder } from '../support/host';
import { snapshot } from '../support/tree';

const FILES = {
  'work/a/f': 'plain',
  'work/.env': 'HIDDEN',
  'work-2/f': 'HIDDEN',
  'out/a/f': 'HIDDEN',
  'data/f': 'HIDDEN',
};
const LINKS = ['l', 'm', 'a/l'];
const name = fc.constantFrom(...'.. .. . a a f l l m new work work-2 out data .env ..x'.split(' '));
const path = fc.array(name, { minLength: 1, maxLength: 4 }).map((names) => names.join('/'));
const targets = fc.array(path, { minLength: LINKS.length, maxLength: LINKS.length });

/** Deep enough that no run of `..` leaves the temporary folder. */
function deepFolder() {
  const top = tempFolder();
  return { top, base: join(top, ...'d'.repeat(24)) };
}

function plant(base, linked) {
  for (const entry of ['work/a', 'work/l', 'work/m']) rmSync(join(base, entry), { recursive: true, force: true });
  writeFiles(base, FILES);
  for (const [index, link] of LINKS.entries()) symlinkSync(linked[index], join(base, 'work', link));
}

test('a path is judged by where the system would take it, through any links', async () => {
  const { base } = deepFolder();
  const work = join(base, 'work');
  const workspace = new Workspace(work, [], join(base, 'data'));
  const seen = new Set();
  const property = fc.property(targets, fc.array(path, { minLength: 8 }), async (linked, paths) => {
    plant(base, linked);
    for (const named of paths) {
      const place = await workspace.locate(named).catch((error) => void expect(error).toBeInstanceOf(RpcError));
      const spelled = resolve(work, named);
      if (!existsSync(spelled)) continue;
      const real = realpathSync.native(spelled);
      const inside = (folder) => `${real}/`.startsWith(`${join(base, folder)}/`);
      const area = inside('work') ? 'workspace' : inside('data') ? 'private' : 'outside';
      expect(place, named).toMatchObject({ path: real, area, ...(real.endsWith('/.env') && { secret: true }) });
      seen.add(area);
    }
  });
  await fc.assert(property, { numRuns: 300 });
  expect(seen.size).toBe(3);
});

test('no file tool reads or changes anything outside, or a secret, whatever the path and links', async () => {
  const { top, base } = deepFolder();
  const work = join(base, 'work');
  mkdirSync(work, { recursive: true });
  const { agent } = await startPaired({ cwd: work, attends: false, sandbox: false });
  const odd = fc.oneof(
    { weight: 9, arbitrary: path },
    fc.string({ unit: 'binary', maxLength: 4 }).map((text) => `a/${text}`),
  );
  const call = fc.oneof(
    fc.tuple(
      fc.constantFrom('fs.read', 'fs.list', 'fs.tree', 'fs.write', 'fs.mkdir', 'fs.rm', 'search.grep'),
      fc.record({ path: odd, content: fc.constant('new'), recursive: fc.constant(true), pattern: fc.constant('HID') }),
    ),
    fc.tuple(fc.constantFrom('fs.copy', 'fs.rename'), fc.record({ from: odd, to: odd })),
  );
  const outside = () => Object.entries(snapshot(top)).filter(([inner]) => !join(top, inner).startsWith(`${work}/`));
  let done = 0;
  const property = fc.property(targets, fc.array(call, { minLength: 6 }), async (linked, calls) => {
    spawnSync('find', [work, '-mindepth', '1', '-delete'], { cwd: dirname(work) });
    plant(base, linked);
    const before = outside();
    for (const [method, params] of calls) {
      const result = await agent.call(method, params).catch((error) => error);
      if (result instanceof Error) expect(result.reason, result.message).not.toBe('failed');
      else done++;
      expect(JSON.stringify(result)).not.toContain('HIDDEN');
    }
    expect(outside()).toEqual(before);
  });
  await fc.assert(property, { numRuns: 60, endOnFailure: true });
  expect(done).toBeGreaterThan(50);
});
