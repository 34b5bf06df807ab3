import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createHost } from '../../main/host';
import { TOOLS } from '../../main/tools';
import { pair } from './agent';
import { makeTempFolder, writeFiles } from './folders';
import { watch } from './owner';

/** A folder that is removed when the test ends. */
export function tempFolder() {
  const folder = makeTempFolder();
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Every result that a test receives is held against its tool's declared schema. */
function checkingResults(agent) {
  const { call } = agent;
  return Object.assign(agent, {
    async call(method, params) {
      const result = await call(method, params);
      TOOLS.find(({ name }) => name === method)?.result.parse(result);
      return result;
    },
  });
}

/**
 * A listening host in this process, with an owner attached. It closes when the test ends.
 * Pass an earlier one's `root` to restart it. Other options go to `createHost`.
 */
export async function startHost({ files = {}, attends = true, root = tempFolder(), ...options } = {}) {
  const workspace = writeFiles(join(root, 'workspace'), files);
  const dataFolder = join(root, 'data');
  const notices = [];
  const notifier = { backend: 'test', show: async (notice) => void notices.push(notice) };
  // Or what undo is sure of would depend on how fast the machine is.
  const undoLimits = { briefMs: Infinity, ...options.undoLimits };
  const host = await createHost({ port: 0, cwd: workspace, dataFolder, notifier, ...options, undoLimits });
  onTestFinished(() => host.close());
  const owner = await watch(host.owner(), { attends });
  await owner.call('server.start');
  const [url] = owner.state.server.urls;

  return {
    host,
    owner,
    url,
    root,
    workspace,
    dataFolder,
    notices,
    async pair(label = 'tester', auth = {}) {
      const agent = await pair(url, { code: owner.state.pairing.code, agentId: label, ...auth });
      const { id } = Object.values(owner.state.agents).findLast((known) => known.label === label);
      return checkingResults(Object.assign(agent, { id }));
    },
    resume: async (token) => checkingResults(await pair(url, { token })),
  };
}

/** A host with one agent paired. */
export async function startPaired(options) {
  const started = await startHost(options);
  return { ...started, agent: await started.pair() };
}
