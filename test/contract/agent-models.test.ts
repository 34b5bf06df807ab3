import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROVIDERS } from '../../shared/model/provider';
import { commandLine } from '../support/cli';
import { scripted } from '../support/conversation';
import { commitAll } from '../support/folders';
import { BROKEN_PROJECT, repairSteps } from '../support/model';

const KEY = 'sk-Test-0123456789abcdef';
const bearer = { authorization: `Bearer ${KEY}` };

describe('gangway run fixes a failing test', () => {
  test.each([
    ['anthropic/claude-sonnet-4-5', '/v1/messages', { 'x-api-key': KEY }],
    ['openai/gpt-5', '/v1/responses', bearer],
    ['google/gemini-2.5-pro', '/v1beta/models/gemini-2.5-pro:streamGenerateContent?alt=sse', { 'x-goog-api-key': KEY }],
    ['groq/openai/gpt-oss-120b', '/openai/v1/chat/completions', bearer],
    ['openrouter/anthropic/claude-sonnet-4.5', '/api/v1/chat/completions', bearer],
    ['opencode/claude-haiku-4-5', '/v1/messages', { 'x-api-key': KEY }],
    ['local/qwen3', '/v1/chat/completions', {}],
  ])('%s', async (name, path, headers) => {
    const [provider] = name.split('/');
    const model = await scripted(repairSteps());
    const env = provider === 'local' ? {} : { [PROVIDERS[provider].variables[0]]: KEY };
    const { run, workspace } = commandLine({ files: BROKEN_PROJECT, env });
    commitAll(workspace);
    const flags = ['--model', name, '--base-url', model.baseUrl(provider), '--allow-shell'];
    const { code, stdout, stderr } = await run('run', ...flags, 'Fix', 'the test');

    expect({ code, stdout }).toEqual({ code: 0, stdout: 'Fixed: `sum` subtracted. The test **passes** now.\n' });
    expect(stderr).toMatch(/I will run the test first.\n· bash node test.js\n· read sum.js[^]*5K in · 250 out/);
    expect(readFileSync(join(workspace, 'sum.js'), 'utf8')).toContain('a + b');
    expect(model.requests).toHaveLength(5);
    for (const request of model.requests) expect(request).toMatchObject({ path, headers });
  });
});
