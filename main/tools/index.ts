import { agentTools } from './agent';
import type { AnyTool } from './services';
import { shellTools } from './shell';

/** The tool table. */
export const TOOLS: readonly AnyTool[] = [...agentTools, ...shellTools];
