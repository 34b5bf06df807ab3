import { z } from 'zod';
import {
  type Delegate,
  DELEGATES,
  type Delegation,
  delegationParams,
  type DelegationRequest,
  delegationSchema,
} from '../../shared/model/delegation';
import { failure, refusal } from '../../shared/rpc/errors';
import type { Caller } from '../core/caller';
import { launchedProgram } from '../core/command/launches';
import type { Plan } from '../core/tool';
import { inspects } from '../core/workspace';
import { statIfPresent } from '../os/change-files';
import { type AnyTool, defineTool } from './services';

const RUNNERS = Object.keys(DELEGATES) as Delegate[];
// Spares every other command a second parse.
const MENTIONS_ONE = new RegExp(RUNNERS.join('|'), 'i');

const params = delegationParams.extend({ runner: z.enum(RUNNERS) });

/** Started from a shell, they would have no login in the sandbox, and no approvals, log or undo outside it. */
export async function refuseRunnerLaunch(command: string): Promise<void> {
  const runner = MENTIONS_ONE.test(command) && (await launchedProgram(command, RUNNERS));
  if (!runner) return;
  const advice = `Use the ${runner === 'claude' ? 'claude_code' : runner} tool, or the agent.delegate method, if you have it.`;
  throw refusal('use_delegation', `${DELEGATES[runner]} cannot be started from a shell. ${advice}`);
}

/** Without `needsLeave` only the folder is judged. Either way, each call of the delegate's is judged as it comes. */
export async function planDelegation(
  { runner, task, cwd, sessionId }: z.output<typeof params>,
  { workspace }: Caller,
  { needsLeave, start }: { needsLeave: boolean; start(request: DelegationRequest): Promise<Delegation> },
): Promise<Plan<Delegation>> {
  const to = DELEGATES[runner];
  const folder = await workspace.locate(cwd || '.');
  return {
    summary: `Hand to ${to}: ${task}`,
    effects: [inspects(folder), ...(needsLeave ? [{ kind: 'delegate' as const, to }] : [])],
    preview: () => ({ detail: task }),
    async run() {
      if (!(await statIfPresent(folder.path))?.isDirectory())
        throw failure('not_found', `${folder.shown} is not a folder.`);
      return start({ runner, task, cwd: folder.path, sessionId });
    },
    record: ({ result, error }) => ({ output: error ?? result }),
  };
}

export const delegateTool: AnyTool = defineTool({
  name: 'agent.delegate',
  description: "Hand a task to the owner's Claude Code or Codex, which works with your rights, and wait for it.",
  params,
  result: delegationSchema,
  plan: (given, caller, { delegate }) =>
    planDelegation(given, caller, { needsLeave: true, start: (request) => delegate(caller, request) }),
});
