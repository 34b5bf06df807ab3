import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startConversation } from '../support/conversation';
import { commitAll } from '../support/folders';
import { BROKEN_PROJECT, repairSteps } from '../support/model';

const KEY = 'sk-Test-0123456789abcdef';
const bearer = { authorization: `Bearer ${KEY}` };

describe('fixing a failing test', () => {
  test.each([
    ['anthropic/claude-sonnet-4-5', '/v1/messages', { 'x-api-key': KEY }],
    ['openai/gpt-5', '/v1/responses', bearer],
    ['google/gemini-2.5-pro', '/v1beta/models/gemini-2.5-pro:streamGenerateContent?alt=sse', { 'x-goog-api-key': KEY }],
    ['groq/openai/gpt-oss-120b', '/openai/v1/chat/completions', bearer],
    ['openrouter/anthropic/claude-sonnet-4.5', '/api/v1/chat/completions', bearer],
    ['opencode/claude-haiku-4-5', '/v1/messages', { 'x-api-key': KEY }],
    ['opencode/big-pickle', '/v1/chat/completions', bearer],
    ['local/qwen3', '/v1/chat/completions', {}],
  ])('%s', async (name, path, headers) => {
    const { turn, model, workspace } = await startConversation(repairSteps(), { model: name, files: BROKEN_PROJECT });
    commitAll(workspace);
    const result = await turn('Fix the failing test');

    expect(result).toMatchObject({ outcome: 'natural', error: null, text: expect.stringContaining('Fixed') });
    expect(readFileSync(join(workspace, 'sum.js'), 'utf8')).toContain('a + b');
    expect(model.requests).toHaveLength(5);
    for (const request of model.requests) expect(request).toMatchObject({ path, headers });
    expect(result.usage).toMatchObject({ input: 5000, output: 250 });
  });
});
