import { afterEach, describe, expect, test, vi } from 'vitest';
import { startHost, startPaired } from '../support/host';

afterEach(() => vi.useRealTimers());

/** The clipboard asks in every mode but Full access, and shows whether a call ran. */
async function withClipboard(options) {
  const written = [];
  const clipboard = { backend: 'memory', read: () => written.at(-1) ?? '', write: (text) => void written.push(text) };
  const started = await startPaired({ clipboard, ...options });
  return { ...started, clipboard, written, copy: (content) => started.agent.call('clip.write', { content }) };
}

const latestRow = async (owner) => (await owner.call('log.query', { limit: 1 }))[0];

describe('approvals', () => {
  test('"once" runs the call that was shown, and the next asks again', async () => {
    const { owner, copy, written, notices } = await withClipboard();
    const call = copy('first');
    expect(await owner.answer('once')).toMatchObject({ agentLabel: 'tester', detail: 'first' });
    expect(await call).toEqual({ written: true, length: 5, backend: 'memory' });
    expect(notices.at(-1).title).toBe('tester needs your approval');
    expect(await latestRow(owner)).toMatchObject({ decision: 'approved', status: 'ok' });

    const denied = expect(copy('second')).rejects.toMatchObject({
      code: -32003,
      message: 'The owner said no: not now',
    });
    await owner.answer('no', 'not now');
    await denied;
    expect(written).toEqual(['first']);
    expect(await latestRow(owner)).toMatchObject({ decision: 'denied' });
  });

  test('"always" lasts through a restart, for that token and that rule alone', async () => {
    const first = await withClipboard();
    await Promise.all([first.copy('a'), first.owner.answer('always')]);
    await first.host.close();

    const { owner, resume, pair } = await startHost({ root: first.root, clipboard: first.clipboard, attends: false });
    const agent = await resume(first.agent.token);
    await agent.call('clip.write', { content: 'b' });
    expect(await latestRow(owner)).toMatchObject({ decision: 'rule' });
    const unasked = { code: -32003, reason: 'nobody_to_ask', message: expect.stringContaining('gangway open') };
    await expect(agent.call('clip.read')).rejects.toMatchObject(unasked);
    await expect((await pair('tester')).call('clip.write', { content: 'c' })).rejects.toMatchObject(unasked);

    const [{ id: ruleId }] = owner.state.agents[first.agent.id].rules;
    await owner.call('rules.remove', { agentId: first.agent.id, ruleId });
    await expect(agent.call('clip.write', { content: 'd' })).rejects.toMatchObject(unasked);
    expect(first.written).toEqual(['a', 'b']);
  });

  test('an approval goes with its caller, and a late answer runs nothing', async () => {
    const { owner, agent, copy, written } = await withClipboard();
    const call = expect(copy('late')).rejects.toMatchObject({ reason: 'closed' });
    const { id } = await owner.until((state) => state.approvals[0]);
    await Promise.all([agent.close(), call, owner.until((state) => state.approvals.length === 0)]);
    await expect(owner.call('approvals.answer', { id, answer: 'once' })).rejects.toMatchObject({
      reason: 'not_waiting',
    });
    expect(written).toEqual([]);
  });

  test('an approval expires after five minutes', async () => {
    const { owner, copy, written } = await withClipboard();
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const call = expect(copy('stale')).rejects.toMatchObject({ code: -32003, reason: 'expired' });
    const { id } = await owner.until((state) => state.approvals[0]);
    vi.advanceTimersByTime(5 * 60_000);
    await call;
    expect(owner.state.approvals).toEqual([]);
    await expect(owner.call('approvals.answer', { id, answer: 'once' })).rejects.toMatchObject({
      reason: 'not_waiting',
    });
    expect(written).toEqual([]);
  });

  test('Pause stops even an approved call, but not talk', async () => {
    const { owner, agent, copy, written } = await withClipboard();
    const call = expect(copy('held')).rejects.toMatchObject({ reason: 'paused' });
    await owner.until((state) => state.approvals[0]);
    await owner.call('agents.pause', { paused: true });
    await Promise.all([owner.answer('once'), call]);
    expect((await agent.call('agent.message', { text: 'Still here' })).delivered).toBe(true);
    expect(written).toEqual([]);
    await owner.call('agents.pause', { paused: false });
    await agent.call('time.now');
  });
});
