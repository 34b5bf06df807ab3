import type { Agents } from '../core/agents';
import type { Chat } from '../core/chat';
import type { Events } from '../core/events';
import type { Gate } from '../core/pipeline';

/** What lies behind the agents' port. The owner API is not among it. */
export interface DoorParts {
  serverId: string;
  startedAt: number;
  methods: readonly string[];
  gate: Gate;
  agents: Agents;
  chat: Chat;
  events: Events;
}
