import { describeRule, type SavedRule } from '../../../shared/model/rule';
import { oneLine } from '../../../shared/model/text';
import type { OwnerState } from '../../../shared/owner/state';
import { failure } from '../../../shared/rpc/errors';
import { findAgent, shortId, withState } from '../find-agent';
import { paint, print } from '../output';

interface RuleFlags {
  agent?: string;
  json?: true;
}

interface Holder {
  agentId: string | null;
  name: string;
  rules: SavedRule[];
}

const MOST_SHOWN = 2000;

function holderOf(state: OwnerState, typed: string | undefined): Holder {
  if (typed === undefined) return { agentId: null, name: "Gangway's own agents", rules: state.ownRules };
  const agent = findAgent(state, typed);
  return { agentId: agent.id, name: `${oneLine(agent.label, 80)} (${shortId(agent)})`, rules: agent.rules };
}

function section(title: string, lines: string[]): string[] {
  return [paint('bold', title), ...(lines.length > 0 ? lines : [paint('dim', 'None')]).map((line) => `  ${line}`)];
}

export function list({ agent, json }: RuleFlags): Promise<void> {
  return withState((_, state) => {
    const names = agent === undefined ? [undefined, ...Object.keys(state.agents)] : [agent];
    const holders = names.map((name) => holderOf(state, name));
    const { passEnv } = state.settings;
    if (json) return print(JSON.stringify({ agents: holders, passEnv }, null, 2));
    for (const { name, rules } of holders) {
      const lines = rules.map(({ id, rule }) => `${String(id).padEnd(3)} ${oneLine(describeRule(rule), MOST_SHOWN)}`);
      print(...section(name, lines));
    }
    print(...section('Passed-through variables, for all agents', passEnv));
  });
}

export function add(rules: string[], flags: RuleFlags): Promise<void> {
  return withState(async (owner, state) => {
    const { agentId, name } = holderOf(state, flags.agent);
    // Gangway's own agents work wherever they are started, so for them "here" is the folder that counts.
    const added = await owner.call('rules.add', { agentId, rules, cwd: agentId === null ? process.cwd() : undefined });
    print(
      ...section(
        `${name} may now`,
        added.map((rule) => oneLine(describeRule(rule), MOST_SHOWN)),
      ),
    );
  });
}

export function remove(number: string, flags: RuleFlags): Promise<void> {
  return withState(async (owner, state) => {
    const { agentId, name, rules } = holderOf(state, flags.agent);
    const saved = rules.find(({ id }) => String(id) === number.trim());
    if (!saved) {
      const advice = `"gangway rules" lists the numbers, and --agent says whose it is.`;
      throw failure('not_found', `There is no rule ${oneLine(number, 80)} for ${name}. ${advice}`);
    }
    await owner.call('rules.remove', { agentId, ruleId: saved.id });
    print(`Removed: ${oneLine(describeRule(saved.rule), MOST_SHOWN)}`);
  });
}

export function pass(variable: string): Promise<void> {
  return withState(async (owner, { settings }) => {
    await owner.call('settings.update', { passEnv: [...new Set([...settings.passEnv, variable])] });
    print(`Agents' commands now get ${variable}.`);
  });
}

export function withhold(variable: string): Promise<void> {
  return withState(async (owner, { settings: { passEnv } }) => {
    if (!passEnv.includes(variable)) throw failure('not_found', `${oneLine(variable, 80)} is not passed through.`);
    await owner.call('settings.update', { passEnv: passEnv.filter((name) => name !== variable) });
    print(`${variable} is no longer passed to new commands.`);
  });
}
