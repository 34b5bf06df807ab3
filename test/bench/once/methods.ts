import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { overWebSocket } from '../clients';
import { median, timed } from '../race';
import { round } from '../report';
import { examples, MAY_FAIL } from './examples';
import { inMs, ownerOf } from './support';

const ROUNDS = 5;

/** It answers at once, so that what is timed is Gangway's part. */
const STAND_IN_CLAUDE = `#!/bin/sh
[ "$1" = --version ] && echo 99.0.0 && exit
read -r request
echo '{"type":"result","subtype":"success","is_error":false,"result":"Done.","session_id":"bench","usage":{"input_tokens":1,"output_tokens":1}}'
`;

/** An owner who answers at once, and who lets no question go to a name server. */
async function attend(host) {
  const owner = await ownerOf(host);
  const answered = new Set();
  const isNew = (key) => !answered.has(key) && answered.add(key);
  owner.subscribe(
    ({ approvals, questions }) => {
      for (const { id, method } of approvals.filter((approval) => isNew(approval.id)))
        void owner.call('approvals.answer', { id, answer: method === 'net.dns' ? 'no' : 'once' });
      for (const { id } of questions.filter((question) => isNew(question)))
        void owner.call('chat.answer', { entryId: id, response: 'Yes' });
    },
    { attends: true },
  );
}

async function timeMethod(host, name, example) {
  const samples = [];
  let failed = false;
  while (samples.length < ROUNDS) {
    const params = typeof example === 'function' ? await example() : example;
    const { call } = name === 'auth' ? await overWebSocket(host.url) : host;
    const onError = ({ message }) => {
      if (!MAY_FAIL[name]?.test(message)) throw new Error(`${name}: ${message}`);
      failed = true;
    };
    const check = (result) => result.error && onError({ message: result.error });
    samples.push(await timed(() => call(name, params).then(check, onError)));
  }
  return { name: `\`${name}\`${failed ? ' (refused)' : ''}`, value: median(samples) };
}

/** In Auto mode, so a method that asks the owner is timed with its approval. */
export async function everyMethod(stage, project) {
  const site = createServer((_, response) => response.end('{"web":{"results":[{"title":"A","url":"a"}]}}'));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const siteUrl = `http://127.0.0.1:${site.address().port}`;
  const claude = join(stage.folder, 'claude');
  writeFileSync(claude, STAND_IN_CLAUDE, { mode: 0o755 });
  const standIns = { CLAUDE_EXECUTABLE: claude, GANGWAY_SEARCH_URL: siteUrl, BRAVE_API_KEY: 'bench-0123456789' };
  const host = await stage.gangway(project, { ...stage.environment(), ...standIns });
  await attend(host);

  const all = await examples(host, siteUrl);
  const { methods } = await host.call('rpc.discover');
  const missing = methods.map(({ name }) => name).filter((name) => !all[name]);
  if (missing.length > 0) throw new Error(`Add an example of ${missing.join(', ')} to test/bench/once/examples.ts.`);
  const times = [];
  for (const [name, example] of Object.entries(all)) times.push(await timeMethod(host, name, example));
  site.close().closeAllConnections();

  times.sort((a, b) => b.value - a.value);
  console.log(times.map(({ name, value }) => `${round(value).padStart(8)} ms  ${name}`).join('\n'));
  return [
    inMs(`The median of all ${times.length} methods, in 20,000 files`, median(times.map(({ value }) => value))),
    ...times.slice(0, 3).map(({ name, value }) => inMs(`Among the three slowest: ${name}`, value)),
  ];
}
