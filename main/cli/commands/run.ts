import { readFile } from 'node:fs/promises';
import {
  BUILTIN_RUNNER,
  type Conversation,
  DEFAULT_FULL_ACCESS_TURNS,
  NO_USAGE,
  type TurnResult,
} from '../../../shared/model/conversation';
import { keyIn, parseModel } from '../../../shared/model/provider';
import type { OwnerParams } from '../../../shared/owner/api';
import { failure } from '../../../shared/rpc/errors';
import { textOf } from '../../core/text/encoding';
import { toRpcError } from '../../os/errno';
import { hasKeyboard } from '../prompt';
import { openConversation } from '../run/conversation';
import { claudeEvents, opencodeEvents } from '../run/event-formats';
import type { RunFlags } from '../run/flags';
import { HostLink, isLeaving } from '../run/link';
import { type Message, readMessages } from '../run/messages';
import type { Format, Report } from '../run/report';
import { envelope, note, plainText } from '../run/text-formats';

type TurnParams = OwnerParams<'turns.start'>;

const EXIT_CODES: Record<TurnResult['outcome'], number> = { natural: 0, error: 1, max_iterations: 2, stopped: 130 };
const NO_PROMPT = 'Say what to do: as an argument, with --prompt, or on stdin.';

function formatFor({ json, jsonStandard, compactJson }: RunFlags): Format {
  if (jsonStandard === 'opencode') return opencodeEvents(compactJson ? 0 : 2);
  if (jsonStandard === 'claude') return claudeEvents;
  return json ? envelope : plainText;
}

function messagesFor(words: string[], flags: RunFlags, signal: AbortSignal): Message[] | AsyncIterable<Message> {
  if (words.length > 0 && flags.prompt !== undefined)
    throw failure(
      'invalid_flags',
      'Give the prompt as an argument or with --prompt, not both. Quote it if it has spaces.',
    );
  if (words.length > 0 || flags.prompt !== undefined) return [{ message: flags.prompt ?? words.join(' ') }];
  if (flags.disableStdin) throw failure('invalid_flags', '--disable-stdin needs a prompt.');
  if (process.stdin.isTTY) note('Type a message and press Enter. Ctrl-D ends.', 'dim');
  return readMessages(process.stdin, flags, signal);
}

async function turnSettings(flags: RunFlags): Promise<Partial<TurnParams>> {
  const fromFile = async (path: string | undefined): Promise<string | undefined> =>
    path === undefined ? undefined : textOf(await readFile(path)).replaceAll('\r\n', '\n');
  return {
    system: flags.systemMessage ?? (await fromFile(flags.systemMessageFile)),
    appendSystem: flags.appendSystemMessage ?? (await fromFile(flags.appendSystemMessageFile)),
    maxIterations: flags.maxIterations,
    evaluate: flags.eval,
    allowShell: flags.shell,
    allowWrite: flags.write,
    standingShell: flags.allowShell,
  };
}

/** A host that was started elsewhere does not have this shell's variables. */
function keyFor({ runner, model }: Conversation): string | undefined {
  return runner === BUILTIN_RUNNER && model ? keyIn(process.env, parseModel(model).provider)?.key : undefined;
}

async function doTurn(link: HostLink, params: TurnParams, report: Report, signal: AbortSignal): Promise<TurnResult> {
  const owner = await link.use(async (client) => {
    await client.call('turns.start', { ...params, unattended: params.unattended ?? link.isUnattended });
    return client;
  });
  const stop = (): void => void owner.call('conversations.stop', { id: params.id }).catch(() => {});
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  try {
    for (;;) {
      const { events, result } = await owner.call('turns.next');
      for (const event of events) report.event(event);
      if (result) return result;
    }
  } catch (error) {
    if (!isLeaving(error)) throw error;
    throw failure('interrupted', `Gangway ended in the middle of this turn. Go on with --resume ${params.id}.`);
  } finally {
    signal.removeEventListener('abort', stop);
  }
}

export async function run(words: string[], flags: RunFlags): Promise<void> {
  const interrupt = new AbortController();
  const { signal } = interrupt;
  for (const name of ['SIGINT', 'SIGTERM'] as const) process.once(name, () => interrupt.abort());
  const format = formatFor(flags);
  const link = new HostLink({ startedIn: process.cwd() }, !flags.unattended && (await hasKeyboard()), interrupt);
  const hasFullAccess = flags.fullAccess ?? flags.mode === 'full-access';
  let fullAccessTurns = flags.fullAccessTurns ?? DEFAULT_FULL_ACCESS_TURNS;
  let conversation: Conversation | undefined;
  let report: Report | undefined;

  function finish(result: TurnResult): void {
    (report ?? format(conversation?.id ?? null)).end(result);
    report = undefined;
    process.exitCode ||= EXIT_CODES[result.outcome];
  }

  try {
    if (flags.fullAccessTurns && !hasFullAccess)
      throw failure('invalid_flags', '--full-access-turns needs --full-access.');
    const settings = await turnSettings(flags);
    const open = (): Promise<Conversation> => link.use((owner) => openConversation(owner, flags));
    const messages = messagesFor(words, flags, signal);
    // So that a wrong id fails before anything has been typed.
    if (flags.resume !== undefined || flags.continue) conversation = await open();
    let turns = 0;
    for await (const { message: prompt, tools: firstCalls } of messages) {
      if (!prompt.trim() && !firstCalls?.length) throw failure('no_prompt', NO_PROMPT);
      const { id, model } = (conversation ??= await open());
      const mode = hasFullAccess ? (fullAccessTurns > 0 ? 'full-access' : 'auto') : flags.mode;
      const { unattended } = flags;
      report = format(id);
      report.start?.(model);
      const params = { ...settings, id, prompt, firstCalls, mode, unattended, apiKey: keyFor(conversation) } as const;
      const result = await doTurn(link, params, report, signal);
      finish(result);
      turns++;
      if (result.outcome !== 'error') fullAccessTurns--;
      if (result.outcome === 'stopped' || flags.alwaysAcceptStdin === false) break;
    }
    if (signal.aborted) process.exitCode = EXIT_CODES.stopped;
    else if (turns === 0 && !process.stdin.isTTY) throw failure('no_prompt', NO_PROMPT);
  } catch (error) {
    finish({ outcome: 'error', text: '', error: toRpcError(error).message, usage: NO_USAGE });
  } finally {
    if (words.length === 0 && flags.prompt === undefined) process.stdin.destroy();
    await link.close();
  }
}
