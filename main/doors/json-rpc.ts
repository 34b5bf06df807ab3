import { setImmediate as nextTurn } from 'node:timers/promises';
import { ErrorCode, failure, RpcError } from '../../shared/rpc/errors';
import type { Soon } from '../../shared/soon';
import { toRpcError } from '../os/errno';
import type { Message } from './message';

export type Dispatch = (method: string, params: unknown) => unknown;

type Id = string | number | null;
/** Gives a reply in some other form than one string, where that is better. */
type Encode<Frame> = (id: Id, result: unknown) => Frame | undefined;

const MAX_BATCH_CALLS = 1000;
const MAX_BATCH_REPLY = 64 * 1024 * 1024;

function errorReply(id: Id, error: RpcError): string {
  return JSON.stringify({ jsonrpc: '2.0', id, error: error.toWire() });
}

function invalidRequest(id: Id, why: string): string {
  return errorReply(id, new RpcError(ErrorCode.invalidRequest, 'invalid_request', `Invalid Request: ${why}`));
}

function isId(id: unknown): id is Id {
  return typeof id === 'string' || typeof id === 'number' || id === null;
}

function answerOne<Frame>(
  request: unknown,
  dispatch: Dispatch,
  encode?: Encode<Frame>,
): Soon<string | Frame | undefined> {
  if (typeof request !== 'object' || request === null) return invalidRequest(null, 'a request is a JSON object');
  const { jsonrpc, id, method, params } = request as Record<string, unknown>;
  if (id !== undefined && !isId(id)) return invalidRequest(null, '"id" must be a string or a number');
  if (jsonrpc !== '2.0') return invalidRequest(id ?? null, '"jsonrpc" must be "2.0"');
  if (typeof method !== 'string') return invalidRequest(id ?? null, '"method" must be a string');
  const succeed = (result: unknown): string | Frame | undefined =>
    id === undefined ? undefined : (encode?.(id, result) ?? JSON.stringify({ jsonrpc: '2.0', id, result }));
  const fail = (error: unknown): string | undefined =>
    id === undefined ? undefined : errorReply(id, toRpcError(error));
  try {
    // Some clients send an empty list for "no parameters".
    const result = dispatch(method, Array.isArray(params) && params.length === 0 ? undefined : params);
    return result instanceof Promise ? result.then(succeed).catch(fail) : succeed(result);
  } catch (error) {
    return fail(error);
  }
}

function refuseOversized(): never {
  throw failure('too_large', 'Not run: the replies to this batch had already passed 64 MiB. Send it by itself.');
}

/** In order, so that a batch may pair, write and then read. */
async function answerBatch(requests: unknown[], dispatch: Dispatch): Promise<string | undefined> {
  if (requests.length === 0) return invalidRequest(null, 'a batch must not be empty');
  if (requests.length > MAX_BATCH_CALLS) return invalidRequest(null, `a batch holds at most ${MAX_BATCH_CALLS} calls`);
  const replies: string[] = [];
  let size = 0;
  for (const request of requests) {
    const reply = await answerOne<never>(request, size > MAX_BATCH_REPLY ? refuseOversized : dispatch);
    if (reply !== undefined) replies.push(reply);
    size += reply?.length ?? 0;
    await nextTurn();
  }
  return replies.length > 0 ? `[${replies.join(',')}]` : undefined;
}

/** Answers one JSON-RPC 2.0 message. Gives undefined where the standard wants no reply, and never fails. */
export function answer<Frame = never>(
  message: Message,
  dispatch: Dispatch,
  encode?: Encode<Frame>,
): Soon<string | Frame | undefined> {
  if ('why' in message) {
    const reason = message.code === ErrorCode.parse ? 'parse_error' : 'invalid_request';
    return errorReply(null, new RpcError(message.code, reason, message.why));
  }
  const { value } = message;
  return Array.isArray(value) ? answerBatch(value, dispatch) : answerOne(value, dispatch, encode);
}
