import type { Handlers } from '../context';
import { agentHandlers } from './agents';
import { historyHandlers } from './history';
import { hostHandlers } from './host';

export const handlers: Handlers = {
  ...hostHandlers,
  ...agentHandlers,
  ...historyHandlers,
};
