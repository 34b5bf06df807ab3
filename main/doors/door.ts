import { type IncomingHttpHeaders, type IncomingMessage, type RequestListener, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { oneLine } from '../../shared/model/text';
import type { Agents } from '../core/agents';
import type { Chat } from '../core/chat';
import type { Events } from '../core/events';
import type { Gate } from '../core/pipeline';
import type { ModelTools } from '../core/toolbox';
import type { OAuthStore } from '../store/oauth';
import type { LocalApps } from './local-apps';

/** Room for the largest write, 16 MiB, once it has been escaped as JSON. */
export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
/** What `gangway mcp` upgrades its connection to: the lines of its stdio as they are. */
export const RELAY_PROTOCOL = 'gangway-lines';
/** Begins the host's last line there, if it has a reason to give for the calls that it leaves unanswered. */
export const RELAY_FAREWELL = '!';
/** A stranger cannot make the host hold a large message at all. */
export const MAX_BYTES_BEFORE_AUTH = 64 * 1024;
/** Nor keep it waiting: for `auth`, for a request's headers, or for the body of one that has no token. */
export const STRANGER_DEADLINE_MS = 5000;
/** A peer that will not answer a close is not waited for. */
export const CLOSE_GRACE_MS = 1000;
const MAX_LABEL = 64;

/** What lies behind the agents' port. The owner API is not among it. */
export interface DoorParts {
  serverId: string;
  startedAt: number;
  listMethods(): Promise<string[]>;
  gate: Gate;
  agents: Agents;
  chat: Chat;
  events: Events;
  oauth: OAuthStore;
  localApps: LocalApps;
  loadModelTools(): Promise<ModelTools>;
}

/** Takes the requests of any HTTP server. */
export interface Entrance {
  serve: RequestListener;
  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void;
}

export interface AgentEntrance extends Entrance {
  /** Shows out the agents that came in by this port. One on HTTP has no lasting socket whose end would do that. */
  dropFrom(port: number): void;
}

/** What Hono hands to each page. */
export interface PageEnv {
  Bindings: { incoming: IncomingMessage };
  Variables: { body: string };
}

/** Whoever stays for longer than one HTTP request, and so must be shown out when the listener stops. */
export interface Visitor {
  close(code: number, reason: string): void;
  closed: Promise<void>;
}

export type Track = (visitor: Visitor, cameBy: IncomingMessage) => void;

/** The name that an agent gives itself, made fit to show. */
export function labelFrom(name: string | null | undefined): string | undefined {
  return oneLine(name?.trim() ?? '', MAX_LABEL) || undefined;
}

/** Empty if there is none. */
export function bearerIn({ authorization = '' }: IncomingHttpHeaders): string {
  return /^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? '';
}

export function refuseUpgrade(stream: Duplex, status: number, why: string): void {
  stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n${why}`, () => stream.destroy());
}
