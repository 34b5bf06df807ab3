import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startConversation } from '../support/conversation';
import { heldStep } from '../support/model';

const PROTOCOLS = ['anthropic/claude-sonnet-4-5', 'openai/gpt-5', 'google/gemini-2.5-pro', 'groq/x', 'local/x'];
const refusal = (status, message, headers) => ({ status, body: { error: { message, type: 'error' } }, headers });
const busy = refusal(503, 'Overloaded', { 'retry-after-ms': '1' });
const notices = ({ events }) => events.filter(({ type }) => type === 'notice');

describe.each(PROTOCOLS)('faults of %s', (name) => {
  test('a cut stream is tried again, and none of its half is kept or run', async () => {
    const half = {
      text: 'Half of an answer that goes on for a while',
      tool: 'write',
      input: { filePath: 'a', content: 'x'.repeat(400) },
    };
    const steps = [{ ...half, cut: name === 'groq/x' ? 'reset' : 'end' }, { text: 'Whole.' }];
    const { turn, model } = await startConversation(steps, { model: name });
    const result = await turn('Go');
    expect(result).toMatchObject({ outcome: 'natural', text: 'Whole.', cards: [] });
    expect(notices(result).map(({ text }) => text)).toEqual([expect.stringMatching(/broke off|reached/)]);
    expect(model.requests[1].text).not.toContain('Half');
  });

  test('an error ends the turn with its cause, and the conversation resumes', async () => {
    const steps = [{ tool: 'list' }, refusal(400, 'Bad temperature'), { text: 'Back.' }];
    const { turn, model } = await startConversation(steps, { model: name, files: { 'seen.txt': '' } });
    expect(await turn('First')).toMatchObject({ outcome: 'error', error: expect.stringContaining('answered 400') });
    expect(await turn('Second')).toMatchObject({ outcome: 'natural', text: 'Back.' });
    expect(model.requests[2].text).toMatch(/First.*seen.txt.*Second/);
  });
});

describe('faults', () => {
  test('a busy provider gets five more tries, and one that is out of credit none', async () => {
    const broke = { status: 429, body: { error: { message: 'Top up', code: 'insufficient_quota' } } };
    const { turn, model } = await startConversation([busy, { text: 'Yes.' }, ...Array(6).fill(busy), broke]);
    expect(await turn('One')).toMatchObject({ text: 'Yes.' });
    expect(await turn('Two')).toMatchObject({ error: expect.stringContaining('503: Overloaded') });
    expect(await turn('Three')).toMatchObject({ error: expect.stringContaining('Top up') });
    expect(model.requests).toHaveLength(9);
  });

  test.each(['anthropic/claude-sonnet-4-5', 'local/x'])('malformed calls go back to %s as errors', async (name) => {
    const calls = [
      ['write', '{"filePath": "a", "content": '],
      ['write', '[1]'],
      ['write', { filePath: 7 }],
      ['wirte', {}],
    ];
    const { turn, model, owner } = await startConversation([{ calls }, { text: 'Sorry.' }], { model: name });
    const { outcome, cards } = await turn('Go');
    expect([outcome, cards.map(({ status }) => status)]).toEqual(['natural', Array(4).fill('error')]);
    expect(model.requests[1].text).toMatch(/not a valid JSON object.*filePath.*no tool named wirte/);
    expect(await owner.call('log.query', {})).toEqual([]);
  });

  test("a server's words are shown whatever the shape of its error", async () => {
    const wrapped = { message: 'Provider returned error', metadata: { raw: 'The region is closed' } };
    const { turn } = await startConversation(
      ['No model is loaded', wrapped].map((error) => ({ status: 400, body: { error } })),
    );
    expect((await turn('Go')).error).toContain('No model is loaded');
    expect((await turn('Go')).error).toContain('The region is closed');
  });

  test.each(['google/gemini-2.5-pro', 'openrouter/x'])(
    'a refusal inside a stream of %s is not tried again',
    async (name) => {
      const error = { code: 400, message: 'The region is closed', status: 'INVALID_ARGUMENT' };
      const headers = { 'content-type': 'text/event-stream' };
      const streamed = { status: 200, headers, body: `data: ${JSON.stringify({ error })}\n\n` };
      const { turn, model } = await startConversation([streamed, { text: 'Again.' }], { model: name });
      expect(await turn('Go')).toMatchObject({
        outcome: 'error',
        error: expect.stringContaining('400: The region is closed'),
      });
      expect(model.requests).toHaveLength(1);
    },
  );

  test("an empty reply of Claude's is not sent on to another provider", async () => {
    const { turn, model, owner, id } = await startConversation([{ text: '' }], {
      model: 'anthropic/claude-sonnet-4-5',
    });
    await turn('One');
    await owner.call('conversations.update', { id, model: 'local/x', baseUrl: model.baseUrl() });
    model.steps.splice(0, Infinity, { text: 'Here.' });
    expect(await turn('Two')).toMatchObject({ text: 'Here.' });
    expect(model.requests.at(-1).body.messages.map(({ role }) => role)).not.toContain('assistant');
  });

  test('a missing key is named, and the request is kept for when there is one', async () => {
    const { turn, owner, model } = await startConversation([{ text: 'Here.' }], { model: 'groq/x' });
    await owner.call('keys.remove', { provider: 'groq' });
    expect((await turn('The long request')).error).toContain('gangway auth login groq');
    await owner.call('keys.save', { provider: 'groq', key: 'gsk-0123456789abcdef' });
    await turn('Go on');
    expect(model.requests[0].text).toContain('The long request');
  });

  test('a history that no longer fits is summarised, whoever notices', async () => {
    const large = { prompt_tokens: 120_000, completion_tokens: 10 };
    const { turn, model, chat } = await startConversation([
      { text: 'Early words.' },
      refusal(400, 'This exceeds the context length'),
      { text: 'First notes.' },
      { tool: 'list', usage: large },
      { text: 'Second notes.' },
      { text: 'Done.' },
    ]);
    await turn('One');
    const result = await turn('Two');
    expect([result.text, notices(result).map(({ text }) => text)]).toEqual([
      'Done.',
      ['First notes.', 'Second notes.'],
    ]);
    expect(model.requests[2].text).toContain('Early words.');
    expect(model.requests[5].body.messages.slice(1)).toMatchObject([
      { content: expect.stringMatching(/Second notes[^]*Two$/) },
    ]);
    expect(await chat()).toContainEqual(expect.objectContaining({ text: 'Early words.' }));
  });

  test('a summary keeps what the owner said in the middle of the turn', async () => {
    const held = heldStep();
    const { turn, model, owner, id } = await startConversation([held, { text: 'Notes.' }, { text: 'Done.' }]);
    const result = turn('Delete the tests');
    await held.reached;
    await owner.call('conversations.send', { id, text: 'No, keep them' });
    held.release({ tool: 'list', usage: { prompt_tokens: 120_000, completion_tokens: 10 } });
    await result;
    expect(model.requests[2].body.messages[1].content).toMatch(/Notes[^]*Delete the tests\s+No, keep them$/);
  });

  test('a request that nearly fills the window is not summarised at every step', async () => {
    const step = { tool: 'list', usage: { prompt_tokens: 120_000, completion_tokens: 10 } };
    const { turn } = await startConversation([step, step, { text: 'Done.' }]);
    const result = await turn('A line of a log\n'.repeat(30_000));
    expect([result.text, result.cards.length, notices(result)]).toEqual(['Done.', 2, []]);
  });

  test('a picture that the provider refuses is left out from then on', async () => {
    const bad = refusal(400, 'Could not process image');
    const steps = [{ tool: 'read', input: { filePath: 'cut.png' } }, bad, { text: 'Damaged.' }, bad];
    const files = { 'cut.png': Buffer.from('89504e470d0a1a0a0000', 'hex') };
    const { turn, model } = await startConversation(steps, { model: PROTOCOLS[0], files });
    expect(await turn('Look')).toMatchObject({ error: null, text: 'Damaged.' });
    expect((await turn('Again')).error).toContain('Could not process image');
    expect(model.requests.map(({ text }) => text.includes('"base64"'))).toEqual([false, true, false, false]);
    expect(model.requests[3].text).toContain('cut.png: image/png');
  });

  test("one model's slips are not sent to a provider that would refuse them for ever", async () => {
    const toolCalls = [
      { id: 'functions.list:0', name: 'list', arguments: '[1]' },
      { id: 'functions.list:1', name: 'list<|channel|>', arguments: 'null' },
    ];
    const steps = [{ text: '\n\n', toolCalls }, { text: ' ' }, { text: 'Fine.' }];
    const { turn, model, owner, id } = await startConversation(steps);
    await turn('Half an emoji: \ud83d');
    expect(model.requests[1].text).toContain('functions.list:0');

    await owner.call('conversations.update', { id, model: PROTOCOLS[0], baseUrl: model.baseUrl('anthropic') });
    await turn('Go on', { apiKey: 'sk-Test-0123456789abcdef' });
    const [first, calls, results, ...more] = model.requests[2].body.messages.map(({ content }) => content);
    expect([first[0].text.isWellFormed(), more]).toEqual([true, []]);
    expect(calls).toEqual([
      { type: 'tool_use', id: 'functions_list_0', name: 'list', input: {} },
      { type: 'tool_use', id: 'functions_list_1', name: 'list__channel__', input: {} },
    ]);
    expect(results.map((part) => part.tool_use_id ?? part.type)).toEqual([...calls.map((call) => call.id), 'text']);
  });

  test('the model hears of an undo', async () => {
    const steps = [
      { tool: 'write', input: { filePath: 'a.txt', content: 'new\n' } },
      { text: 'Done.' },
      { text: 'Oh.' },
    ];
    const { turn, owner, id, model, workspace } = await startConversation(steps, { files: { 'a.txt': 'old\n' } });
    expect((await turn('Write')).cards[0].diff).toContain('-old\n+new');
    await owner.call('undo.apply', { agentId: id, since: 0 });
    expect(readFileSync(join(workspace, 'a.txt'), 'utf8')).toBe('old\n');
    await turn('And now?');
    expect(model.requests[2].body.messages.at(-1).content).toMatch(/has undone.*\n- Write a.txt/);
  });
});
