import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MessagePump } from '../../main/doors/message-pump';

const nextTick = () => new Promise((resolve) => process.nextTick(resolve));

test('a connection that sends one message in each of many reads still lets the event loop turn', async () => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const sent = [];
  const channel = { send: (reply) => sent.push(reply), pause: vi.fn(), resume: vi.fn() };
  const pump = new MessagePump(channel, new PassThrough(), ({ value }) => {
    now += 1.5;
    return `reply ${value}`;
  });
  for (const text of '1234') {
    pump.receive(Buffer.from(text));
    await nextTick();
    await nextTick();
  }
  expect(sent).toEqual(['reply 1', 'reply 2']);
  expect(channel.pause).toHaveBeenCalled();
  await nextTurn();
  expect(sent).toEqual(['reply 1', 'reply 2', 'reply 3', 'reply 4']);
  expect(channel.resume).toHaveBeenCalledOnce();
});
