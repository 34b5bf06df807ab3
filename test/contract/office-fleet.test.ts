import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { OfficeTaskStore } from '../../main/store/office-tasks';
import { commandLine, launch, ROOT } from '../support/cli';
import { scripted } from '../support/conversation';
import { unzip, workerSettings } from '../support/office';
import { strictOffice } from '../support/worker';

const WORKERS = 10;
const TASKS = 200;
const IN_FLIGHT = 3;

const faults = fc.oneof(
  { weight: 12, arbitrary: fc.constantFrom('none', 'none', 'none', 'none', 'none', 'command') },
  { weight: 3, arbitrary: fc.constantFrom('upload refused', 'upload flaky', 'upload reset') },
  { weight: 4, arbitrary: fc.constantFrom('cancel', 'phrase', 'control task') },
  { weight: 1, arbitrary: fc.constant('drop') },
);
const moments = fc.constantFrom('queued', 'thinking', 'uploading');

test(
  `${TASKS} tasks on ${WORKERS} workers each end once, through drops, failed uploads and stops`,
  { timeout: 180_000 },
  async () => {
    const plans = await fc.sample(fc.record({ fault: faults, moment: moments }), { numRuns: TASKS });
    const office = await strictOffice();
    const numberOf = (task) => Number(task.id.slice('job-'.length));
    const asides = [];

    /** Does the task's fault, if this is its moment. A stop is given time to arrive, so that its outcome is certain. */
    async function strike(task, moment) {
      const { fault, moment: planned } = plans[numberOf(task)];
      if (planned !== moment || task.state) return;
      if (fault === 'drop') task.worker.socket.terminate();
      else if (fault === 'cancel') office.cancel(task);
      else if (fault === 'phrase') asides.push(office.ask(task.worker, `please cancel task ${task.id}`));
      else if (fault === 'control task')
        asides.push(office.assign(task.worker, `Stop task ${task.id}`, { id: `stop-${task.id}` }).ended);
      else return;
      await task.ended;
    }

    office.onUpload = async (task) => {
      await strike(task, 'uploading');
      const { fault } = plans[numberOf(task)];
      task.attempts = (task.attempts ?? 0) + 1;
      if (fault === 'upload refused') return 500;
      return task.attempts === 1 && { 'upload flaky': 503, 'upload reset': 'reset' }[fault];
    };
    async function think({ body, text }) {
      const [, id] = /Make (job-\d+)/.exec(text);
      const task = office.tasks.get(id);
      if (body.messages.at(-1).role === 'tool') return strike(task, 'thinking').then(() => ({ text: `Made ${id}.` }));
      if (plans[numberOf(task)].fault === 'command')
        return { tool: 'bash', input: { command: `printf ${id} > ${id}.txt` } };
      return { tool: 'write', input: { filePath: `${id}.txt`, content: id } };
    }
    const model = await scripted(Array(2 * TASKS).fill(think));

    // One manifest, so they also share a workspace and a history file.
    const names = Array.from({ length: WORKERS }, (_, index) => `w${index}`);
    const services = names.map((name) => `  ${name}: { env_file: .env, environment: { WORKER_NAME: ${name} } }\n`);
    const files = {
      '.env': workerSettings(office, model, { WORKER_CONCURRENCY: 2 }),
      'agent-worker.yaml': `services:\n${services.join('')}`,
    };
    const { workspace: cwd, env } = commandLine({ files });
    const processes = names.map((name) =>
      launch([process.execPath, join(ROOT, 'dist/main/cli.js'), 'worker', '--service', name], { cwd, env }),
    );
    await Promise.all(processes.map(({ see }) => see('Registered as')));

    const given = [];
    async function keepBusy(name) {
      for (let worker; (worker = await office.worker(name)) && given.length < TASKS;) {
        const task = office.assign(worker, `Make job-${given.length}`, { id: `job-${given.length}` });
        given.push(task);
        await Promise.all([strike(task, 'queued'), task.ended]);
      }
    }
    await Promise.all(names.flatMap((name) => Array.from({ length: IN_FLIGHT }, () => keepBusy(name))));
    await Promise.all(asides);
    for (const { child } of processes) child.kill();
    for (const { ended } of processes) expect(await ended).toMatchObject({ code: 0, stderr: '' });

    const expected = {
      'upload refused': 'TASK_FAILED',
      cancel: 'cancelled',
      phrase: 'TASK_STOPPED',
      'control task': 'TASK_STOPPED',
      drop: 'dropped',
    };
    const seen = {};
    for (const task of given) {
      const outcome = task.final?.error?.code ?? task.state;
      seen[outcome] = (seen[outcome] ?? 0) + 1;
      // A drop takes the other tasks of its socket with it.
      if (outcome !== 'dropped')
        expect([task.id, outcome]).toEqual([task.id, expected[plans[numberOf(task)].fault] ?? 'completed']);
      if (outcome !== 'completed') expect(task.final?.zip).toBeUndefined();
      else
        expect(await unzip(task.final.zip)).toEqual({ [`${task.id}.txt`]: task.id, 'output.md': `Made ${task.id}.\n` });
    }
    expect(Object.keys(seen).sort()).toEqual(['TASK_FAILED', 'TASK_STOPPED', 'cancelled', 'completed', 'dropped']);
    expect(seen.completed).toBeGreaterThan(TASKS / 2);
    for (const name of names) {
      const history = new OfficeTaskStore(join(cwd, 'db/tasks.sqlite'), name);
      expect(history.unfinished()).toEqual([]);
      history.close();
    }
  },
);
