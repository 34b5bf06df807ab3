import { setTimeout as delay } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { once } from 'node:events';
import { RARE } from '../fixture';
import { p99 } from '../race';
import { ROOT } from '../sides';

// Some 3,000 pings. With far fewer, a single pause of the machine would be the p99.
const LOAD_MS = 6000;

/** In a thread of its own, or this client's work on the heavy call would be timed too. */
async function pingsDuring({ url, token }, work) {
  const pinger = new Worker(`${ROOT}/test/bench/pinger.js`, { workerData: { url, token } });
  await once(pinger, 'message');
  for (const end = performance.now() + LOAD_MS; performance.now() < end; await delay(1)) await work();
  pinger.postMessage('stop', []);
  const [samples] = await once(pinger, 'message');
  return p99(samples);
}

/** What one agent's heavy work costs another. */
export async function fairness({ ws, wsFloor }) {
  const { id } = await ws.call('terminal.open');
  let count = 0;
  const content = 'sixteen bytes..\n'.repeat(1024 * 1024 - 1);
  const write = ({ call }) => call('fs.write', { path: 'data/16m.txt', content: ++count + content });
  const loads = {
    'a grep': () => ws.call('search.grep', { path: 'src', pattern: RARE }),
    'a terminal flood': () => ws.call('terminal.send', { id, text: 'cat data/50m.txt' }),
    'a 16 MiB write': () => write(ws),
  };
  const figures = [];
  for (const [name, work] of Object.entries(loads))
    figures.push({
      name: `Another connection's \`ping\` during ${name}, p99`,
      value: await pingsDuring(ws, work),
      unit: 'ms',
      under: 20,
    });
  figures.at(-1).floor = await pingsDuring(wsFloor, () => write(wsFloor));
  return figures;
}
