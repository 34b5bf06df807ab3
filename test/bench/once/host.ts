import { equal } from 'node:assert';
import { once } from 'node:events';
import { sumOver } from '../cases/footprint';
import { overWebSocket } from '../clients';
import { timed } from '../race';
import { CLI, CODE } from '../sides';
import { emptyFolder, inMs, medianOf, ownerOf } from './support';

const AGENTS = 10;
const TERMINALS_EACH = 10;

/** Pages that processes share count once, or a hundred shells would each be charged for all of bash. */
const megabytes = (host) => sumOver(host, 'smaps_rollup', (text) => Number(/^Pss:\s*(\d+)/m.exec(text)[1]) / 1024);

/** Undo cannot be switched off, so the whole command is timed, of which it is a part. */
export async function undoCost(stage, project) {
  const host = await stage.gangway(project);
  const exec = (command) => host.call('shell.exec', { command });
  await exec('echo first > data/note');
  const time = await medianOf(51, (round) => exec(`echo ${round} > data/note`));
  const [latest] = await (await ownerOf(host)).call('log.query', { limit: 1 });
  equal(latest.changes, 1, 'Undo did not record the change');
  return [inMs('A command that changes one of 20,000 files, with undo', time, 10)];
}

export async function commandStart(stage) {
  const { env, cwd } = await stage.gangway(emptyFolder(stage));
  const timeOf = (...args) =>
    medianOf(5, async () => {
      const [code] = await once(stage.launch(process.execPath, args, { env, cwd }).child, 'exit');
      equal(code, 0, `node ${args.join(' ')} failed`);
    });
  const node = (await timeOf('-e', '')).toFixed(0);
  return [
    inMs(`\`gangway --version\` (Node alone: ${node})`, await timeOf(CLI, '--version')),
    inMs('`gangway status`', await timeOf(CLI, 'status')),
  ];
}

export async function manyTerminals(stage) {
  const host = await stage.gangway(emptyFolder(stage));
  const before = megabytes(host);
  const openSome = async (_, index) => {
    const { call } = await overWebSocket(host.url, { code: CODE, agentId: `agent-${index}` });
    for (let count = 0; count < TERMINALS_EACH; count++) equal((await call('terminal.open')).phase, 'prompt');
  };
  const time = await timed(() => Promise.all(Array.from({ length: AGENTS }, openSome)));
  const name = `${AGENTS * TERMINALS_EACH} terminals of ${AGENTS} agents`;
  return [
    inMs(`${name}: until all show a prompt`, time),
    { name: `${name}: added memory, with their shells and sandboxes`, value: megabytes(host) - before, unit: 'MB' },
  ];
}
