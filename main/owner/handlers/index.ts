import type { Handlers } from '../context';
import { accessHandlers } from './access';
import { agentHandlers } from './agents';
import { historyHandlers } from './history';
import { hostHandlers } from './host';

export const handlers: Handlers = {
  ...hostHandlers,
  ...accessHandlers,
  ...agentHandlers,
  ...historyHandlers,
};
