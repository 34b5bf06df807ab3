import type { Handlers } from '../context';

export const agentHandlers = {
  'agents.pause': ({ paused }, { events }) => events.set({ paused }),
  'agents.setMode': ({ agentId, mode, minutes }, { agents }) => agents.setMode(agentId, mode, minutes),
  'agents.setFolders': ({ agentId, workspace, folders }, { agents }) => agents.setFolders(agentId, workspace, folders),
  'agents.revoke'({ agentId }, { agents, launcher }) {
    agents.revoke(agentId);
    launcher.stopAll(agentId);
  },
  'approvals.answer': ({ id, ...reply }, { approvals }) => approvals.answer(id, reply),
} satisfies Partial<Handlers>;
