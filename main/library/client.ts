import { setTimeout as sleep } from 'node:timers/promises';
import { ErrorCode, failure, invalidParam, RpcError } from '../../shared/rpc/errors';
import { CloseCode } from '../../shared/rpc/handshake';
import { Connection } from './connection';
import type { Methods } from './methods';
import { readTokens, saveToken } from './token-file';

export interface ClientOptions {
  /** ws://127.0.0.1:7777/ by default. */
  url?: string;
  /** The pairing code. Used only when there is no token, or the host does not know it. */
  code?: string;
  /** The name that the owner sees. */
  agentId?: string;
  /** A token from an earlier client. */
  token?: string;
  /** A file in which to keep the token, so that the next run needs no code. */
  tokenFile?: string;
  /** How long a call waits for a lost connection to come back. 30 s by default. */
  reconnectTimeoutMs?: number;
  /** Receives notifications, such as `agent.inbox` with what the owner typed. */
  onEvent?(method: string, params: unknown): void;
}

type ParamsArgument<Name extends keyof Methods> =
  Record<never, never> extends Methods[Name]['params']
    ? [params?: Methods[Name]['params']]
    : [params: Methods[Name]['params']];

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5000;

function addressOf(url = 'ws://127.0.0.1:7777/'): string {
  if (!/^\s*(ws|http)s?:\/\//i.test(url) || !URL.canParse(url))
    throw invalidParam('url', `"${url}" is not an address such as ws://127.0.0.1:7777/`);
  return new URL(url).href.replace(/^http/, 'ws');
}

/** A paired agent. It reconnects by itself until it is closed or revoked. */
export class Client {
  /** Lets this agent back in until the owner revokes it. A secret. */
  token: string;
  private readonly url: string;
  private readonly life = new AbortController();
  private readonly waiting = new Set<() => void>();
  private connection!: Connection;
  private paired = false;

  private constructor(private readonly options: ClientOptions) {
    this.url = addressOf(options.url);
    const kept = options.tokenFile ? readTokens(options.tokenFile)[this.url] : undefined;
    this.token = options.token ?? kept ?? '';
  }

  static async connect(options: ClientOptions): Promise<Client> {
    const client = new Client(options);
    await client.open();
    void client.stayConnected();
    return client;
  }

  /** Rejects with an `RpcError`. A call that was sent is never sent again, since it may have run. */
  async call<Name extends keyof Methods & string>(
    method: Name,
    ...[params]: ParamsArgument<Name>
  ): Promise<Methods[Name]['result']> {
    const { signal } = this.life;
    if (!signal.aborted && !(this.paired && this.connection.isOpen)) await this.reconnected();
    signal.throwIfAborted();
    return this.connection.call(method, params);
  }

  async close(): Promise<void> {
    this.end(failure('closed', 'This client has been closed.'));
    await this.connection.close();
  }

  private async open(): Promise<void> {
    const { code, tokenFile, onEvent } = this.options;
    this.paired = false;
    this.connection = new Connection(this.url, onEvent);
    try {
      await this.connection.opened();
      const held = this.token;
      this.token = await this.authenticate(held ? { token: held } : { code }).catch((error: RpcError) => {
        if (error.reason !== 'wrong_token' || !code) throw error;
        return this.authenticate({ code });
      });
      if (tokenFile) saveToken(tokenFile, this.url, this.token);
    } catch (error) {
      await this.connection.close();
      throw error;
    }
    this.paired = true;
    for (const wake of this.waiting) wake();
  }

  private async authenticate(proof: { token: string } | { code?: string }): Promise<string> {
    const { agentId, onEvent } = this.options;
    const result = await this.connection.call('auth', {
      binary: true,
      ...proof,
      agentId,
      events: onEvent !== undefined,
    });
    return (result as { token: string }).token;
  }

  private async stayConnected(): Promise<void> {
    const { signal } = this.life;
    for (let delay = FIRST_RETRY_MS; !signal.aborted; delay = Math.min(delay * 2, LONGEST_RETRY_MS)) {
      if ((await this.connection.closed) === CloseCode.revoked)
        return this.end(new RpcError(ErrorCode.unauthorized, 'revoked', 'The owner has revoked this agent.'));
      if (this.paired) delay = FIRST_RETRY_MS;
      try {
        await sleep(delay, undefined, { signal });
        await this.open();
      } catch (error) {
        if (!(error instanceof RpcError && ['unreachable', 'disconnected'].includes(error.reason))) this.end(error);
      }
    }
  }

  private reconnected(): Promise<void> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.waiting.delete(wake);
        reject(failure('unreachable', `Gangway at ${this.url} has not come back. The call was not sent.`));
      }, this.options.reconnectTimeoutMs ?? 30_000);
      const wake = (): void => {
        this.waiting.delete(wake);
        clearTimeout(timer);
        resolve();
      };
      this.waiting.add(wake);
    });
  }

  private end(reason: unknown): void {
    this.life.abort(reason);
    for (const wake of this.waiting) wake();
  }
}
