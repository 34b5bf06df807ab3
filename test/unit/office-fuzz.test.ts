import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadManifest } from '../../main/office/config/manifest';
import { readWorkerConfig } from '../../main/office/config/worker-config';
import { answer, completed, failed, parseFrame, projectOf } from '../../main/office/protocol';
import { runs } from '../support/fuzz';
import { tempFolder } from '../support/host';

const TOKEN = 'hush-4711-hush';
const SETTINGS = {
  AI_HARNESS_OFFICE_URL: 'ws://127.0.0.1:1',
  AI_HARNESS_WORKER_TOKEN: TOKEN,
  WORKER_NAME: '${NAME:-dev}',
  WORKER_CONCURRENCY: '2',
  WORKER_TOOLS: 'read_file, write_file',
  WORKER_SKILLS: `'[{"id":"a","name":"b","description":"c"}]'`,
};
const lines = (settings, spell) => Object.entries(settings).map(spell).join('\n');
const FILES = {
  'agent-worker.yaml': `version: "1"\nservices:\n  dev: &dev\n    environment:\n${lines(SETTINGS, ([name, value]) => `      ${name}: ${value}`)}\n`,
  '.env': `${lines({ ...SETTINGS, WORKER_NAME: 'dev' }, ([name, value]) => `${name}=${value}`)}\n`,
};
const piece = fc.oneof(
  fc.constantFrom(
    ...'\n \t : = - # " \' $ ${ } { [ ] , *dev &a <<: ? | > !!set --- \0 \uFEFF \r \\ ~ __proto__ ${A:?x} ${A:-${B}}'.split(
      ' ',
    ),
    ' ',
    '\n  ',
    '\n      ',
  ),
  fc.string({ unit: 'binary', maxLength: 3 }),
);
const edits = fc.array(fc.tuple(fc.nat(1000), fc.nat(12), piece), { maxLength: 4 });

test.each(Object.entries(FILES))(
  'a mangled %s is read, or refused by name without showing its token',
  async (file, sound) => {
    const folder = tempFolder();
    function read(text) {
      writeFileSync(join(folder, file), text);
      return readWorkerConfig(loadManifest({ file }, folder, {}), 'builtin', { model: 'local/test' });
    }
    expect(read(sound)).toMatchObject({ name: 'dev', taskSlots: 2 });
    const property = fc.property(edits, (changes) => {
      const text = changes.reduce(
        (all, [at, length, more]) => all.slice(0, at % all.length) + more + all.slice((at % all.length) + length),
        sound,
      );
      try {
        read(text);
      } catch (error) {
        expect(error, text).toMatchObject({ reason: 'bad_worker_config', message: expect.stringContaining(file) });
        expect(error.message, text).not.toContain(TOKEN);
      }
    });
    await fc.assert(property, { numRuns: runs(600) });
  },
);

test('any frame from an office is passed over, or can be answered within its limits', async () => {
  const any = fc.jsonValue({ maxDepth: 2 });
  const usually = (arbitrary) => fc.oneof({ weight: 3, arbitrary }, any);
  const some = (fields) => usually(fc.record(fields, { requiredKeys: [] }));
  const text = usually(
    fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\0'.repeat(10_000), 'x'.repeat(300_000))),
  );
  const part = some({ kind: usually(fc.constant('text')), text });
  const frame = fc.record({
    type: usually(fc.constantFrom('task', 'task', 'direct_message', 'task_cancel', 'error', 'registered')),
    taskId: text,
    priority: any,
    projectId: text,
    artifactUpload: some({ url: text, token: text }),
    context: some({ project: some({ id: text }), task: any }),
    message: some({ messageId: text, parts: usually(fc.array(part, { maxLength: 3 })) }),
  });
  let answered = 0;
  const property = fc.property(
    fc.oneof({ weight: 5, arbitrary: frame.map(JSON.stringify) }, fc.json(), fc.string()),
    (sent) => {
      const read = parseFrame(sent);
      if (read?.type !== 'task' && read?.type !== 'direct_message') return;
      answered++;
      const { text: words } = read.message;
      expect(['string', 'undefined']).toContain(typeof projectOf(read));
      for (const reply of read.type === 'task'
        ? [completed(read, words), failed(read, 'failed', words)]
        : [answer(read, words)]) {
        expect(reply.message.parts[0].text).not.toBe('');
        expect(Buffer.byteLength(JSON.stringify(reply))).toBeLessThan(2 * 1024 * 1024);
      }
    },
  );
  await fc.assert(property, { numRuns: runs(500) });
  expect(answered).toBeGreaterThan(50);
});
