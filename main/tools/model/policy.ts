import type { Settings } from '../../../shared/model/settings';
import type { ModelTool } from '../../core/toolbox';

const ADVICE: Record<Settings['terminalPolicy'], string> = {
  'interactive-first': 'Prefer it for anything that may ask for input, keep state or be worth watching.',
  'one-shot-first': 'Use it only for a program that needs a terminal. Run other commands directly.',
  'terminal-only': 'Every command must be run in a terminal.',
};
const REPL_ADVICE =
  'To try out code, open a REPL such as python3 here and keep using it, rather than run one-line scripts.';
const OUTSIDE_TERMINALS = ['shell_exec', 'job_start'];

/** The tools as the owner's tool policy has them. The advice rides on a tool, since not every client shows more. */
export function underPolicy(tools: ModelTool[], { terminalPolicy, steerRepl }: Settings): ModelTool[] {
  const advice = ADVICE[terminalPolicy] + (steerRepl ? ` ${REPL_ADVICE}` : '');
  return tools
    .filter(({ name }) => terminalPolicy !== 'terminal-only' || !OUTSIDE_TERMINALS.includes(name))
    .map((tool) => (tool.name === 'terminal_open' ? { ...tool, description: `${tool.description} ${advice}` } : tool));
}
