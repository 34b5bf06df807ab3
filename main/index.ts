import type { Client, ClientOptions } from './library/client';
import type { Server, ServerOptions } from './library/server-types';

export type { Approval } from '../shared/model/approval';
export { ErrorCode, RpcError } from '../shared/rpc/errors';
export { TerminalRegistry } from './library/terminal-registry';
export { createTerminalTools, type TerminalTool } from './library/terminal-tools';
export type { Terminal, TerminalOptions } from './library/terminal-types';
export type { Outcome, View, WaitResult } from './terminal/results';
export type { Methods } from './library/methods';
export type { Client, ClientOptions, Server, ServerOptions };

/** Serves agents from this process. */
export async function startServer(options: ServerOptions = {}): Promise<Server> {
  return (await import('./library/server')).openServer(options);
}

/** Pairs with a Gangway as an agent, or comes back to one with a token. */
export async function connect(options: ClientOptions): Promise<Client> {
  return (await import('./library/client')).Client.connect(options);
}
