import {
  type AgentCapabilities,
  type AnyMessage,
  client,
  type ClientContext,
  type ContentBlock,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
  type Stream,
} from '@agentclientprotocol/sdk';
import { oneLine, wordsOf } from '../../../../shared/model/text';
import { failure } from '../../../../shared/rpc/errors';
import { VERSION } from '../../../../shared/version';
import type { Runner, RunnerOutcome, Turn } from '../../runner';
import { type Program, withProgram } from '../program';
import { loggedOut, type Vendor } from '../vendor';
import { withLeaveToStart } from './leave';
import { AcpSession } from './session';
import { asksFirst, launchFor, vendorFor } from './vendor';

const AUTH_REQUIRED = -32000;
// As Gemini and Copilot name it.
const ASKING_MODE = /^default$|session-modes#agent$/;

function streamOf(program: Program): Stream {
  return {
    writable: new WritableStream<AnyMessage>({ write: program.send }),
    readable: new ReadableStream<AnyMessage>({
      start: (messages) => program.listen((message) => messages.enqueue(message as AnyMessage)),
    }),
  };
}

async function openSession(
  agent: ClientContext,
  { resumeId, fork, caller }: Turn,
  { title }: Vendor,
  can: AgentCapabilities | undefined,
): Promise<NewSessionResponse> {
  const place = { cwd: caller().workspace.cwd, mcpServers: [] };
  if (!resumeId) return agent.request('session/new', place);
  if (fork) throw failure('cannot_fork', `${title} cannot branch a conversation. Go on in the same one (--no-fork).`);
  if (!can?.loadSession) throw failure('cannot_resume', `${title} cannot resume a conversation. Start a new one.`);
  return { ...(await agent.request('session/load', { ...place, sessionId: resumeId })), sessionId: resumeId };
}

/** Puts it in the mode in which it asks, and gives it the conversation's model. */
async function configure(agent: ClientContext, session: NewSessionResponse, model: string | undefined): Promise<void> {
  const { sessionId, modes, configOptions } = session;
  const modeId = modes?.availableModes.find(({ id }) => ASKING_MODE.test(id))?.id;
  if (modeId && modeId !== modes?.currentModeId) await agent.request('session/set_mode', { sessionId, modeId });
  if (!model) return;
  const configId = configOptions?.find(({ category }) => category === 'model')?.id;
  if (configId) await agent.request('session/set_config_option', { sessionId, configId, value: model });
  // What agents offered before the protocol had options, and Gemini still does.
  else await agent.request('session/set_model', { sessionId, modelId: model });
}

async function converse(
  agent: ClientContext,
  program: Program,
  vendor: Vendor,
  session: AcpSession,
): Promise<RunnerOutcome> {
  const { turn } = program;
  const { protocolVersion, agentCapabilities } = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientInfo: { name: 'gangway', title: 'Gangway', version: VERSION },
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    const problem = `${vendor.title} speaks version ${protocolVersion} of ACP, and Gangway version ${PROTOCOL_VERSION}.`;
    throw failure('too_old', `${problem} ${vendor.advice.update}`);
  }
  const opened = await openSession(agent, turn, vendor, agentCapabilities);
  const { sessionId } = opened;
  await configure(agent, opened, turn.options.model);
  if (!turn.prompt) return { outcome: 'natural' };

  turn.saveResumeId(sessionId);
  session.live = true;
  program.interrupt = () => program.send({ jsonrpc: '2.0', method: 'session/cancel', params: { sessionId } });
  const prompt = [turn.options.system, turn.options.appendSystem, turn.prompt].flatMap((text): ContentBlock[] =>
    text ? [{ type: 'text', text }] : [],
  );
  turn.emit({ type: 'step-start' });
  const { stopReason } = await agent.request('session/prompt', { sessionId, prompt });
  await session.settled();
  turn.signal.throwIfAborted();
  if (stopReason === 'end_turn') return { outcome: 'natural' };
  if (stopReason === 'max_turn_requests') return { outcome: 'max_iterations' };
  throw failure('runner_failed', `${vendor.title} ended its turn early (${stopReason}).`);
}

async function talk(program: Program, vendor: Vendor): Promise<RunnerOutcome> {
  const session = new AcpSession(program, vendor);
  try {
    return await client({ name: 'gangway' })
      .onNotification('session/update', ({ params }) => session.update(params.update))
      .onRequest('session/request_permission', ({ params }) => session.decide(params))
      .connectWith(streamOf(program), (agent) => converse(agent, program, vendor, session));
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    if (error.code === AUTH_REQUIRED || error.code === 401) throw loggedOut(vendor, error.message);
    const details = error.data === undefined ? '' : ` ${JSON.stringify(error.data)}`;
    throw failure('runner_failed', `${vendor.title} failed: ${oneLine(error.message + details, 500)}`);
  }
}

/** Any agent that speaks the Agent Client Protocol, one process for each turn. */
export function acpRunner(title: string, commandLine: string): Runner {
  const [command = '', ...args] = wordsOf(commandLine);
  const vendor = vendorFor(title, command);
  return {
    async run(given) {
      const launch = await launchFor(given, vendor, args);
      const turn = (await asksFirst([command, ...args])) ? given : await withLeaveToStart(given, title);
      // Whatever it changes without saying so can be undone too.
      return turn.services.undo.during(turn.caller(), `A turn of ${title}`, () =>
        withProgram(turn, vendor, launch, (program) => talk(program, vendor)),
      );
    },
  };
}
