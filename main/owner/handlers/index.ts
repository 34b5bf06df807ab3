import type { Handlers } from '../context';
import { accessHandlers } from './access';
import { agentHandlers } from './agents';
import { conversationHandlers } from './conversations';
import { appHandlers } from './apps';
import { historyHandlers } from './history';
import { hostHandlers } from './host';
import { officeHandlers } from './office';
import { permissionHandlers } from './permissions';
import { remoteHandlers } from './remote';
import { terminalHandlers } from './terminals';
import { undoHandlers } from './undo';

export const handlers: Handlers = {
  ...hostHandlers,
  ...accessHandlers,
  ...agentHandlers,
  ...conversationHandlers,
  ...appHandlers,
  ...historyHandlers,
  ...undoHandlers,
  ...remoteHandlers,
  ...terminalHandlers,
  ...officeHandlers,
  ...permissionHandlers,
};
