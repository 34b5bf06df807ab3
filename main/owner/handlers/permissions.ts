import { abilitiesOf } from '../../core/abilities';
import { Workspace } from '../../core/workspace';
import { checkFolder } from '../../core/workspace-choice';
import type { Handlers } from '../context';

export const permissionHandlers = {
  async 'permissions.abilities'({ mode }, { events, sandboxes, configuration: { standingShell } }) {
    await sandboxes.probed();
    const { state } = events;
    const { allowShell, allowWrite } = state.settings;
    return abilitiesOf({ mode, allowShell, allowWrite, standingShell, rules: [] }, !!state.sandbox.on);
  },

  async 'rules.add'({ agentId, rules: typed, cwd }, { agents, localAgents, approvals, events, info: { dataFolder } }) {
    const { parseTypedRule } = await import('../../core/typed-rule');
    const agent = agentId === null ? undefined : agents.get(agentId).view();
    const root = cwd === undefined ? (agent?.workspace ?? events.state.workspace) : checkFolder(cwd, dataFolder);
    const workspace = new Workspace(root, agent?.folders ?? [], dataFolder);
    const rules = await Promise.all(typed.map((rule) => parseTypedRule(rule, workspace)));
    (agentId === null ? localAgents : agents.get(agentId)).addRules(rules);
    approvals.releaseCovered();
    return rules;
  },
  'rules.remove': ({ agentId, ruleId }, { agents, localAgents }) =>
    (agentId === null ? localAgents : agents.get(agentId)).removeRule(ruleId),
  'agents.extend': ({ agentId }, { agents }) => agents.get(agentId).extend(),

  'sandbox.servers': (_, { sandboxes }) => sandboxes.servers(),
  'sandbox.openServer': async (server, { sandboxes }) => ({ url: await sandboxes.openServer(server) }),
} satisfies Partial<Handlers>;
