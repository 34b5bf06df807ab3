import type { Handlers } from '../context';
import { accessHandlers } from './access';
import { agentHandlers } from './agents';
import { historyHandlers } from './history';
import { hostHandlers } from './host';
import { undoHandlers } from './undo';

export const handlers: Handlers = {
  ...hostHandlers,
  ...accessHandlers,
  ...agentHandlers,
  ...historyHandlers,
  ...undoHandlers,
};
