import { type Delegate, DELEGATES } from '../../../shared/model/delegation';
import { failure } from '../../../shared/rpc/errors';
import type { Runner, RunnerOutcome, Turn } from '../runner';
import { delegate, DELEGATION_TOOLS } from './delegation';

const COMMAND = /^\s*\/(claude|codex)(?:\s+(.*))?$/is;

/** An empty task starts the program and checks its login, and asks no model. */
async function openThread(turn: Turn, runner: Delegate): Promise<RunnerOutcome> {
  const workspace = turn.caller().workspace.root;
  const { error } = await delegate(turn, { runner, task: '', cwd: workspace });
  if (error) throw failure('runner_failed', error);
  turn.services.openConversation({ runner, workspace });
  const text = `A conversation with ${DELEGATES[runner]} is open in Chat.`;
  turn.emit({ type: 'text', text });
  return { outcome: 'natural', text };
}

/** Gives the built-in agent `/claude` and `/codex`, which do not depend on its model choosing to obey. */
export function withRunnerCommands(builtin: Runner): Runner {
  return {
    run(turn) {
      const [, name, task] = COMMAND.exec(turn.prompt) ?? [];
      const runner = name?.toLowerCase() as Delegate | undefined;
      // Only the owner's own words are commands.
      if (!runner || turn.subtask || turn.options.tools) return builtin.run(turn);
      if (!task?.trim()) return openThread(turn, runner);
      const firstCalls = [...(turn.options.firstCalls ?? []), { name: DELEGATION_TOOLS[runner], params: { task } }];
      const prompt = `${DELEGATES[runner]} was handed this task. Review its work, and report:\n\n${task}`;
      return builtin.run({ ...turn, prompt, options: { ...turn.options, firstCalls } });
    },
  };
}
