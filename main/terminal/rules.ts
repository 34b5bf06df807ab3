import type { SavedRule } from '../../shared/model/rule';
import type { Agents } from '../core/agents';
import type { Events } from '../core/events';
import type { LocalAgents } from '../core/local-agents';

/** Removes each rule for a terminal once that terminal has gone, with the last run or later. Returns the way to stop. */
export function expireTerminalRules(events: Events, agents: Agents, localAgents: LocalAgents): () => void {
  let stopped = false;
  const isStale = ({ rule }: SavedRule): boolean => rule.kind === 'terminal' && !(rule.id in events.state.terminals);
  const sweep = (): void => {
    if (stopped) return;
    for (const { id } of events.state.ownRules.filter(isStale)) localAgents.removeRule(id);
    for (const agent of Object.values(events.state.agents))
      for (const { id } of agent.rules.filter(isStale)) agents.get(agent.id).removeRule(id);
  };
  sweep();
  const unsubscribe = events.subscribe(({ type }) => type === 'terminal-removed' && queueMicrotask(sweep));
  return () => {
    stopped = true;
    unsubscribe();
  };
}
