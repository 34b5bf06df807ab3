import { skillTools } from '../context/skills';
import type { AgentTool, ToolSource, Turn } from '../runner';
import { delegationTools } from '../runners/delegation';
import { savedServerTools, turnServerTools } from './mcp';
import { batchTool, taskTool, todoTool } from './planning';
import { tableTools } from './views';
import { watchTools } from './watches';
import { WEB_TOOLS } from './web';

/** Where the built-in agent's tools come from. Each source is asked at the start of every turn. The first of a name wins. */
const SOURCES: readonly ToolSource[] = [
  tableTools,
  () => WEB_TOOLS,
  watchTools,
  skillTools,
  delegationTools,
  ({ subtask }) => (subtask ? [] : [todoTool, taskTool]),
  turnServerTools,
  savedServerTools,
];

export async function toolsFor(turn: Turn): Promise<AgentTool[]> {
  const { tools: allowed, extraTools = [] } = turn.options;
  const isAllowed = ({ name, always }: AgentTool): boolean => always || (allowed?.includes(name) ?? true);
  const offered = (await Promise.all(SOURCES.map(async (source) => source(turn)))).flat().filter(isAllowed);
  const all = [...extraTools, ...offered];
  const tools = [...new Map(all.toReversed().map((tool) => [tool.name, tool])).values()].toReversed();
  return [...tools, ...[batchTool(tools)].filter(isAllowed)];
}
