import type { Turn } from '../../runner';
import { OWN_TOOLS } from './tools';

/** An ask rule outranks every allow rule, and a hook could both answer for the owner and run outside the sandbox. */
const SETTINGS = { permissions: { ask: ['*'] }, disableAllHooks: true, disableSkillShellExecution: true };

export const VARIABLES = {
  // The process ends with the turn, so nothing may be left to finish later.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  // Its memory files lie outside the workspace, where its tools may not write.
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  // A lent tool may wait for the owner and then run, and has limits of its own.
  MCP_TOOL_TIMEOUT: String(24 * 3_600_000),
};

/** Claude asks about everything in every mode, and Gangway answers by the mode that holds at that moment. */
export function argumentsFor({ options, resumeId, fork }: Turn): string[] {
  const tools = Object.entries(OWN_TOOLS).filter(([, { as }]) => options.tools?.includes(as) ?? true);
  // With "=", so that no value can pass for an option.
  return [
    '--print',
    '--verbose',
    '--input-format=stream-json',
    '--output-format=stream-json',
    '--include-partial-messages',
    '--setting-sources=user',
    '--strict-mcp-config',
    '--no-chrome',
    '--system-prompt-snapshot=off',
    '--permission-mode=manual',
    '--permission-prompt-tool=stdio',
    `--settings=${JSON.stringify(SETTINGS)}`,
    `--tools=${tools.map(([name]) => name).join(',')}`,
    ...(options.model ? [`--model=${options.model}`] : []),
    ...(options.maxIterations ? [`--max-turns=${options.maxIterations}`] : []),
    ...(options.ephemeral ? ['--no-session-persistence'] : []),
    ...(resumeId ? [`--resume=${resumeId}`] : []),
    ...(resumeId && fork ? ['--fork-session'] : []),
  ];
}
