import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { scripted } from './conversation';
import { writeFiles } from './folders';
import { startHost, tempFolder } from './host';
import { startOffice, workerSettings } from './office';

/** An office that closes when the test ends, and fails it if a worker broke the protocol. */
export async function strictOffice(options) {
  const office = await startOffice(options);
  onTestFinished(() => {
    office.close();
    expect(office.violations).toEqual([]);
  });
  return office;
}

/** A host in this process whose Office switch is on, with the worker registered. Other options go to `startHost`. */
export async function startWorker(steps, { settings, runner = 'builtin', root = tempFolder(), ...options } = {}) {
  const [office, model, started] = await Promise.all([
    strictOffice(),
    scripted(steps),
    startHost({ root, ...options }),
  ]);
  const names = { CLAUDE_WORKER_NAME: 'Dave', CODEX_WORKER_NAME: 'Dave' };
  const folder = writeFiles(join(root, 'worker'), { '.env': workerSettings(office, model, { ...names, ...settings }) });
  await started.owner.call('office.start', { choice: { file: join(folder, '.env'), runner } });
  const worker = await office.worker('Dave');
  return {
    ...started,
    office,
    model,
    folder,
    worker,
    assign: (text, fields) => office.assign(worker, text, fields),
    ask: (text) => office.ask(worker, text),
  };
}
