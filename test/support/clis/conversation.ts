import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { doTurn } from '../conversation';
import { startHost, tempFolder } from '../host';
import { isolatedClaude, isolatedCodex, isolatedGemini } from './isolate';
import { scriptedModel } from './scripted-model';

const ISOLATED = { claude: isolatedClaude, codex: isolatedCodex, gemini: isolatedGemini };

/** Names the program that a runner starts, until the test ends. */
export function setExecutable(runner, path) {
  vi.stubEnv(`${runner.toUpperCase()}_EXECUTABLE`, path);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** A pinned program on a scripted model, which a host started in `root` will find. */
export async function installPeer(peer, steps, cliOptions) {
  const root = tempFolder();
  const workspace = join(root, 'workspace');
  mkdirSync(workspace);
  const model = await scriptedModel(steps);
  const cli = await ISOLATED[peer](model, { folders: [root], ...cliOptions });
  setExecutable(peer, cli.path);
  return { root, workspace, model, cli };
}

/** A host with one conversation whose runner is a real program. Other options go to `startHost`. */
export async function startRunner(runner, steps, { cli, mode, model, ...options } = {}) {
  const peer = await installPeer(runner, steps, cli);
  const started = await startHost({ root: peer.root, ...options });
  await started.owner.call('settings.update', { acpAgents: { gemini: `"${peer.cli.path}" --acp` } });
  const { id } = await started.owner.call('conversations.create', { runner, mode, model });
  return { ...started, ...peer, id, turn: (prompt, turnOptions) => doTurn(started.owner, id, prompt, turnOptions) };
}
