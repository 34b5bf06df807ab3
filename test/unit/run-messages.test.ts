import { PassThrough, Readable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readMessages } from '../../main/cli/run/messages';

const streamOf = (chunks) => Readable.from(chunks, { objectMode: false });

async function read(input, flags = {}) {
  const messages = [];
  const stream = typeof input === 'string' ? streamOf([input]) : input;
  for await (const { message } of readMessages(stream, flags, new AbortController().signal)) messages.push(message);
  return messages;
}

test.each([
  ['one\r\n\r\n  two\r\n', {}, ['one\n\n  two']],
  ['one\n\ntwo', { autoMergeQueuedMessages: false }, ['one', 'two']],
  ['{\n  "message": "spread out"\n}\n', {}, ['spread out']],
  ['{"name": "a package"}\n', {}, ['{"name": "a package"}']],
  ['Explain:\n{"message": "x"}\n', {}, ['Explain:\n{"message": "x"}']],
  [' \n', {}, []],
])('%j with %j', async (input, flags, messages) => {
  expect(await read(input, flags)).toEqual(messages);
});

test('names what is wrong with a message', async () => {
  await expect(read('hello\n', { interactive: false })).rejects.toThrow(/not JSON.*hello/);
  await expect(read('{"message": "x", "tools": "bash"}')).rejects.toThrow(/tools/);
  await expect(read(streamOf([Buffer.from('\ufeffhello\r\n', 'utf16le')]))).rejects.toThrow(/UTF-16/);
});

test('refuses input that never ends', async () => {
  const endless = streamOf({ [Symbol.iterator]: () => ({ next: () => ({ value: 'y'.repeat(65_536) }) }) });
  await expect(read(endless)).rejects.toThrow(/4,000,000 characters/);
  endless.destroy();
});

test('ends when the input has been silent for too long', async () => {
  const input = new PassThrough();
  input.write('hello\n');
  expect(await read(input, { stdinStreamTimeout: 1, autoMergeQueuedMessages: false })).toEqual(['hello']);
});

test('JSON lines come out as they went in, wherever their bytes are split', async () => {
  const messages = fc.array(fc.string({ unit: 'grapheme' }), { minLength: 1 });
  await fc.assert(
    fc.property(messages, fc.nat(), fc.boolean(), async (sent, cut, autoMergeQueuedMessages) => {
      const bytes = Buffer.from(sent.map((message) => JSON.stringify({ message })).join('\n'));
      const chunks = [bytes.subarray(0, cut % bytes.length), bytes.subarray(cut % bytes.length)];
      expect(await read(streamOf(chunks), { autoMergeQueuedMessages })).toEqual(sent);
    }),
  );
});
