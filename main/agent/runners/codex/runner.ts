import { z } from 'zod';
import type { Runner, RunnerOutcome } from '../../runner';
import { addedInstructions, type LentTools, lendTools } from '../lent-tools';
import { type Program, withProgram } from '../program';
import { findInstallation } from '../vendor';
import { Connection } from './connection';
import { readProfile } from './profile';
import { CodexSession } from './session';
import { argumentsFor, GREETING, openThread, type ThreadSettings } from './thread';
import { CODEX } from './vendor';

const turnReply = z.object({ turn: z.object({ id: z.string() }) });

async function converse(program: Program, lent: LentTools, settings: ThreadSettings): Promise<RunnerOutcome> {
  const { turn } = program;
  const codex = new Connection(program);
  await codex.request('initialize', GREETING);
  program.send({ method: 'initialized' });
  const threadId = await openThread(codex, turn, lent, settings);
  // Codex keeps no thread that has had no turn, so there is nothing to resume yet.
  if (!turn.prompt) return { outcome: 'natural' };

  const ended = new Promise<RunnerOutcome>(
    (resolve) => (codex.handlers = new CodexSession(program, lent, threadId, resolve)),
  );
  const started = await codex.request('turn/start', { threadId, input: [{ type: 'text', text: turn.prompt }] });
  const turnId = turnReply.parse(started).turn.id;
  program.interrupt = () => void codex.request('turn/interrupt', { threadId, turnId }).catch(() => {});
  if (!turn.options.ephemeral) turn.saveResumeId(threadId);
  return ended;
}

/** `codex app-server`, one process for each turn. */
export const codexRunner: Runner = {
  async run(turn) {
    const [installation, lent, instructions] = await Promise.all([
      findInstallation(turn, CODEX),
      lendTools(turn),
      addedInstructions(turn),
    ]);
    const profile = await readProfile(turn.options.profile, installation.env);
    const launch = { ...installation, args: argumentsFor(turn) };
    return withProgram(turn, CODEX, launch, (program) => converse(program, lent, { instructions, profile }));
  },
};
