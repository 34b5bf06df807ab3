import { deepStrictEqual, equal } from 'node:assert';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { writeFiles } from '../../support/folders';
import { startOffice, workerSettings } from '../../support/office';
import { median } from '../race';
import { CLI } from '../sides';
import { emptyFolder, inMs, medianOf } from './support';

const STEPS = 100;
const TASKS = 21;

/** A model that takes no time. It asks to read a file `reads` times, and from then on says that it is done. */
async function instantModel(reads) {
  const askedAt = [];
  const server = createServer(async (request, response) => {
    await text(request);
    const step = askedAt.push(performance.now());
    const read = { index: 0, id: `call_${step}`, function: { name: 'read', arguments: '{"filePath":"data/4k.txt"}' } };
    const choice =
      step <= reads
        ? { delta: { tool_calls: [read] }, finish_reason: 'tool_calls' }
        : { delta: { content: 'Done.' }, finish_reason: 'stop' };
    const usage = { prompt_tokens: 1000, completion_tokens: 10 };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify({ choices: [choice], usage })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    askedAt,
    baseUrl: () => `http://127.0.0.1:${server.address().port}/v1`,
    close: () => server.close().closeAllConnections(),
  };
}

export async function agentStep(stage, project) {
  const { askedAt, baseUrl, close } = await instantModel(STEPS);
  const args = [CLI, 'run', '--model', 'local/instant', '--base-url', baseUrl(), '-i', `${STEPS + 1}`, 'Read on'];
  const [code] = await once(stage.launch(process.execPath, args, { cwd: project }).child, 'exit');
  close();
  deepStrictEqual([code, askedAt.length], [0, STEPS + 1]);
  const steps = askedAt.slice(1).map((time, index) => time - askedAt[index]);
  return [inMs(`Built-in agent: each of ${STEPS} steps that read 4 KiB, without the model`, median(steps))];
}

export async function workerTask(stage) {
  const [office, model] = await Promise.all([startOffice(), instantModel(0)]);
  const cwd = writeFiles(emptyFolder(stage), { '.env': workerSettings(office, model) });
  const { child, stop } = stage.launch(process.execPath, [CLI, 'worker'], { cwd });
  const worker = await Promise.race([office.worker('Dave'), once(child, 'exit').then(() => undefined)]);
  if (!worker) throw new Error('The worker ended before it registered.');
  const time = await medianOf(TASKS, async () =>
    equal((await office.assign(worker, 'Say done.').ended).state, 'completed'),
  );
  await stop();
  office.close();
  model.close();
  return [inMs('Worker: a task with its MCP server and ZIP, without the model', time)];
}
