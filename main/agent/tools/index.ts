import { skillTools } from '../context/skills';
import type { AgentTool, ToolSource, Turn } from '../runner';
import { batchTool, taskTool, todoTool } from './planning';
import { tableTools } from './views';

/** Where the built-in agent's tools come from. Each source is asked at the start of every turn. */
const SOURCES: readonly ToolSource[] = [tableTools, skillTools, ({ subtask }) => (subtask ? [] : [todoTool, taskTool])];

export async function toolsFor(turn: Turn): Promise<AgentTool[]> {
  const { tools: allowed, extraTools = [] } = turn.options;
  const isAllowed = ({ name, always }: AgentTool): boolean => always || (allowed?.includes(name) ?? true);
  const offered = (await Promise.all(SOURCES.map(async (source) => source(turn)))).flat().filter(isAllowed);
  const tools = [...offered, ...extraTools];
  return [...tools, ...[batchTool(tools)].filter(isAllowed)];
}
