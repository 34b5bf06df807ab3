import { resolve } from 'node:path';
import { OUTCOME_NAMES, OUTCOMES } from '../../../shared/model/ability';
import { type Agent, PAIRED_AGAIN } from '../../../shared/model/agent';
import { type Mode, MODE_NAMES } from '../../../shared/model/mode';
import { describeRule } from '../../../shared/model/rule';
import { oneLine } from '../../../shared/model/text';
import type { OwnerClient } from '../../../shared/owner/client';
import { failure } from '../../../shared/rpc/errors';
import { realPath } from '../../core/real-path';
import { expandHome } from '../../os/folders';
import { clockTime, listRows, type Row } from '../describe';
import { findAgent, shortId, withState } from '../find-agent';
import { print, table } from '../output';

const MAX_MINUTES = 1440;
const MOST_SHOWN = 2000;

function modeOf({ mode, fullAccessUntil }: Agent): string {
  return MODE_NAMES[mode] + (fullAccessUntil ? ` until ${clockTime(fullAccessUntil).slice(0, 5)}` : '');
}

function presenceOf({ connectedAt }: Agent): string {
  return connectedAt === null ? 'not connected' : 'connected';
}

function basicRows(agent: Agent, sharedWorkspace: string): Row[] {
  return [
    ['Agent', `${agent.label} (${shortId(agent)}), ${presenceOf(agent)}`],
    ['Mode', modeOf(agent)],
    ['Workspace', agent.workspace ?? `${sharedWorkspace} (shared)`],
    ...listRows('Folders', agent.folders),
  ];
}

function printRows(rows: Row[]): void {
  print(...table(rows.map(([name, value]) => [name, oneLine(value, MOST_SHOWN)])));
}

/** Makes one change, and prints how the agent then stands. */
function change(name: string, work: (owner: OwnerClient, agent: Agent) => Promise<void>): Promise<void> {
  return withState(async (owner, before) => {
    const agent = findAgent(before, name);
    await work(owner, agent);
    const after = await owner.call('host.state');
    printRows(basicRows(findAgent(after, agent.id), after.workspace));
  });
}

/** The host may have another working folder. */
function absolute(folder: string): string {
  return resolve(expandHome(folder));
}

export function list({ json }: { json?: true }): Promise<void> {
  return withState((_, state) => {
    const agents = Object.values(state.agents);
    if (json) return print(JSON.stringify(agents, null, 2));
    if (agents.length === 0) return print('No agents are paired. "gangway code" prints the code to pair with.');
    printRows(
      agents.map((agent) => [shortId(agent), `${oneLine(agent.label, 40)}: ${modeOf(agent)}, ${presenceOf(agent)}`]),
    );
  });
}

export function show(name: string): Promise<void> {
  return withState(async (owner, state) => {
    const agent = findAgent(state, name);
    const abilities = await owner.call('permissions.abilities', { mode: agent.mode });
    const servers = (await owner.call('sandbox.servers')).filter(({ agentId }) => agentId === agent.id);
    printRows([
      ...basicRows(agent, state.workspace),
      ...OUTCOMES.flatMap((outcome) => listRows(OUTCOME_NAMES[outcome], abilities[outcome])),
      ...listRows(
        'Rules',
        agent.rules.map(({ rule }) => describeRule(rule)),
      ),
      ...listRows(
        'Servers',
        servers.map(({ port }) => `Port ${port}: gangway agents open ${shortId(agent)} ${port}`),
      ),
      ...listRows(
        'Note',
        agent.pairedAgain ? [PAIRED_AGAIN, `If that was it: gangway agents extend ${shortId(agent)}`] : [],
      ),
    ]);
  });
}

export function setMode(name: string, mode: Mode, flags: { minutes: string }): Promise<void> {
  const minutes = Number(flags.minutes);
  if (!(minutes > 0 && minutes <= MAX_MINUTES))
    throw failure('invalid_flags', `--minutes takes a number above 0, up to ${MAX_MINUTES}.`);
  return change(name, (owner, { id }) => owner.call('agents.setMode', { agentId: id, mode, minutes }));
}

export function setWorkspace(name: string, folder: string | undefined): Promise<void> {
  const workspace = folder ? absolute(folder) : null;
  return change(name, (owner, { id, folders }) => owner.call('agents.setFolders', { agentId: id, workspace, folders }));
}

export function addFolder(name: string, folder: string): Promise<void> {
  if (!folder) throw failure('invalid_flags', 'Give the path of a folder.');
  return change(name, (owner, { id, workspace, folders }) =>
    owner.call('agents.setFolders', { agentId: id, workspace, folders: [...folders, absolute(folder)] }),
  );
}

export function removeFolder(name: string, folder: string): Promise<void> {
  return change(name, async (owner, { id, workspace, folders }) => {
    const spellings = [absolute(folder), await realPath(absolute(folder), true)];
    const kept = folders.filter((path) => !spellings.includes(path));
    if (kept.length === folders.length) throw failure('not_found', `${spellings[0]} is not among its added folders.`);
    await owner.call('agents.setFolders', { agentId: id, workspace, folders: kept });
  });
}

export function extend(name: string): Promise<void> {
  return change(name, (owner, { id }) => owner.call('agents.extend', { agentId: id }));
}

export function open(name: string, port: string): Promise<void> {
  if (!/^\d{1,5}$/.test(port)) throw failure('invalid_flags', `"${oneLine(port, 80)}" is not a port number.`);
  return withState(async (owner, state) => {
    print((await owner.call('sandbox.openServer', { agentId: findAgent(state, name).id, port: Number(port) })).url);
  });
}

export function revoke(name: string): Promise<void> {
  return withState(async (owner, state) => {
    const { id, label } = findAgent(state, name);
    await owner.call('agents.revoke', { agentId: id });
    print(`Revoked ${oneLine(label, 80)}. The pairing code that it knew no longer works.`);
  });
}
