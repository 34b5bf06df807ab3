import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installPeer } from '../support/clis/conversation';
import { describeWith } from '../support/clis/describe';
import { startConversation } from '../support/conversation';
import { startPaired } from '../support/host';

const write = (file_path) => ({ tool: 'Write', input: { file_path, content: 'made' } });

describeWith(['claude', 'codex'], 'delegation', () => {
  test('the built-in agent hands Claude Code a task in a folder, hears what was denied, and resumes it', async () => {
    const bash = { tool: 'Bash', input: { command: 'touch ran' } };
    const peer = await installPeer('claude', [write('a.txt'), bash, write('/tmp/out.txt'), { text: 'Partly done.' }]);
    const task = { tool: 'claude_code', input: { task: 'Remember quince.', cwd: 'lib' } };
    const options = { root: peer.root, files: { 'lib/keep': '' } };
    const { turn, model, owner, workspace } = await startConversation([task, { text: 'Reviewed.' }], options);

    const { cards } = await turn('Ask Claude.');
    expect(cards.map(({ tool, via }) => `${via ?? ''} ${tool}`.trim())).toEqual([
      'Claude Code Write',
      'Claude Code bash',
      'Claude Code Write',
      'claude_code',
    ]);
    const result = JSON.parse(cards.at(-1).output);
    expect(result).toEqual({
      status: 'completed',
      result: 'Partly done.',
      sessionId: expect.any(String),
      denied: [{ tool: 'Write', target: '/tmp/out.txt', reason: expect.stringContaining('outside the workspace') }],
      error: null,
    });
    expect(readFileSync(join(workspace, 'lib/a.txt'), 'utf8')).toBe('made');
    await owner.call('undo.apply', { latestIn: workspace });
    expect(existsSync(join(workspace, 'lib/ran'))).toBe(false);

    const again = { task: 'Go on.', cwd: 'lib', sessionId: result.sessionId };
    model.steps.push(
      {
        calls: [
          ['claude_code', again],
          ['claude_code', { task: 'Leave.', cwd: '..' }],
        ],
      },
      { text: 'Done.' },
    );
    const [resumed, outside] = (await turn('Again.')).cards;
    expect(JSON.parse(resumed.output)).toMatchObject({ status: 'completed', sessionId: result.sessionId });
    expect(JSON.stringify(peer.model.requests.at(-1))).toContain('quince');
    expect(outside.output).toContain('outside the workspace');
  });

  test('/codex alone opens a thread and asks no model, and with a task it goes straight to Codex', async () => {
    const peer = await installPeer('codex', [{ text: 'Codex was here.' }]);
    const { turn, model, owner } = await startConversation([{ text: 'Reviewed.' }], { root: peer.root });
    expect((await turn('/codex')).outcome).toBe('natural');
    expect(Object.values(owner.state.conversations).map(({ runner }) => runner)).toEqual(['builtin', 'codex']);
    expect([model.requests, peer.model.requests]).toEqual([[], []]);

    await turn('/codex say hello');
    expect(model.requests[0].text).toContain('Codex was here.');
  });

  test('a paired agent needs the owner’s leave, even with Full access', async () => {
    const peer = await installPeer('codex', [{ text: 'Done for you.' }]);
    const { agent, owner } = await startPaired({ root: peer.root, mode: 'full-access' });
    const delegate = () => agent.call('agent.delegate', { runner: 'codex', task: 'Help.' });
    const refused = expect(delegate()).rejects.toMatchObject({ code: -32003 });
    await owner.answer('no');
    await refused;
    expect(peer.model.requests).toEqual([]);

    const allowed = delegate();
    await owner.answer('always');
    expect(await allowed).toMatchObject({ status: 'completed', result: 'Done for you.' });
    expect((await delegate()).status).toBe('completed');
  });
});

test('the shell refuses to start either, and still lets them be mentioned', async () => {
  const commands = ['cd . && codex exec hi', 'npx -y @anthropic-ai/claude-code -p hi', 'echo codex claude'];
  const calls = commands.map((command) => ['bash', { command }]);
  // With no shell at all, so that a fault here could start nothing.
  const { turn } = await startConversation([{ calls }, { text: 'Done.' }], { shell: false });
  expect((await turn('Go.')).cards.map(({ output }) => output)).toEqual([
    expect.stringContaining('Use the codex tool'),
    expect.stringContaining('Use the claude_code tool'),
    expect.stringContaining('switched off commands'),
  ]);
});
