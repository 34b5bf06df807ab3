import { EventEmitter } from 'node:events';
import { Writable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineSplitter } from '../../main/os/lines';
import { pacedUtf8 } from '../../main/os/pace';
import { Frame, readFrames, writeFrame } from '../../main/os/spawner/protocol';

test('lines are the same however their bytes arrive', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\n', '\r', 'é', '\u2028', '😀') });
  const property = fc.property(text, fc.array(fc.nat(6)), (all, sizes) => {
    const lines = [];
    const take = lineSplitter((line) => lines.push(line.toString()));
    let rest = Buffer.from(all);
    for (const size of sizes) {
      take(rest.subarray(0, size));
      rest = rest.subarray(size);
    }
    const held = take(rest);
    const expected = all.split('\n');
    expect([held, lines]).toEqual([Buffer.byteLength(expected.pop()), expected]);
  });
  await fc.assert(property, { numRuns: 500 });
});

test.each(['é', '测', '😀', '\ud83d'])(
  'a long text of %j is encoded whole, wherever a step ends',
  async (character) => {
    for (const lead of ['', 'a', 'ab', 'abc']) {
      const text = lead + character.repeat(1024 * 1024 + 1);
      expect((await pacedUtf8(text)).equals(Buffer.from(text))).toBe(true);
    }
  },
);

test("the spawner's frames are the same however their bytes arrive, and only output comes in pieces", async () => {
  const frame = fc.tuple(
    fc.constantFrom(Frame.stdout, Frame.stderr, Frame.input, Frame.exit),
    fc.uint8Array({ maxLength: 30 }),
  );
  const property = fc.property(fc.array(frame), fc.array(fc.nat(25), { maxLength: 40 }), (frames, sizes) => {
    const sent = [];
    const written = new Writable({ write: (chunk, _, done) => (sent.push(chunk), done()) });
    const wire = new EventEmitter();
    frames.forEach(([type, bytes], id) => writeFrame(written, type, id, Buffer.from(bytes)));
    const heard = [];
    readFrames(wire, (type, id, payload) => {
      if (heard[id]) expect([Frame.stdout, Frame.stderr]).toContain(type);
      heard[id] = [type, Uint8Array.of(...(heard[id]?.[1] ?? []), ...payload)];
    });
    let rest = Buffer.concat(sent);
    for (const size of [...sizes, Infinity]) {
      wire.emit('data', rest.subarray(0, size));
      rest = rest.subarray(size);
    }
    expect(heard).toEqual(frames);
  });
  await fc.assert(property);
});
