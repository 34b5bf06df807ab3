import { z } from 'zod';
import { failure } from '../../../../shared/rpc/errors';
import type { Runner, RunnerOutcome } from '../../runner';
import { addedInstructions, type LentTools, lendTools } from '../lent-tools';
import { type Program, withProgram } from '../program';
import { findInstallation } from '../vendor';
import { argumentsFor, VARIABLES } from './arguments';
import { answerRequest } from './requests';
import { ClaudeStream } from './stream';
import { ALIASES, LENT_PREFIX, LENT_SERVER } from './tools';
import { CLAUDE } from './vendor';

const controlResponse = z.object({ response: z.object({ request_id: z.string(), error: z.string().optional() }) });

function converse(program: Program, lent: LentTools, appendSystemPrompt: string): Promise<RunnerOutcome> {
  const { prompt, options } = program.turn;
  const ask = (subtype: string, fields = {}): void =>
    program.send({ type: 'control_request', request_id: subtype, request: { subtype, ...fields } });
  const aliases = Object.entries(ALIASES).filter(([, name]) => lent.definitions.some((tool) => tool.name === name));
  const stream = new ClaudeStream(program);

  program.interrupt = () => ask('interrupt');
  ask('initialize', {
    sdkMcpServers: [LENT_SERVER],
    toolAliases: Object.fromEntries(aliases.map(([own, name]) => [own, LENT_PREFIX + name])),
    systemPrompt: options.system === undefined ? undefined : [options.system],
    appendSystemPrompt,
  });
  return new Promise((resolve) => {
    program.listen(async (message) => {
      if (message.type === 'control_request') return answerRequest(program, lent, message);
      if (message.type !== 'control_response') {
        const outcome = stream.take(message);
        return outcome && resolve(outcome);
      }
      const { request_id, error } = controlResponse.parse(message).response;
      if (request_id !== 'initialize') return;
      if (error) throw failure('runner_failed', `Claude Code could not start: ${error}`);
      if (!prompt) return resolve({ outcome: 'natural' });
      // Without `client_composed`, Claude would read any file named as @path, and run a /command, without asking.
      program.send({ type: 'user', message: { role: 'user', content: prompt }, client_composed: true });
    });
  });
}

/** `claude --print` over two-way stream-json, one process for each turn. */
export const claudeRunner: Runner = {
  async run(turn) {
    const [{ file, env }, lent, instructions] = await Promise.all([
      findInstallation(turn, CLAUDE),
      lendTools(turn, ['read', 'write', 'edit']),
      addedInstructions(turn),
    ]);
    const launch = { file, args: argumentsFor(turn), env: { ...env, ...VARIABLES } };
    return withProgram(turn, CLAUDE, launch, (program) => converse(program, lent, instructions));
  },
};
