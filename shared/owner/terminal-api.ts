import { z } from 'zod';
import { ACCESS_LEVELS, type FeedPage, type OutputPage, type TerminalInfo } from '../model/terminal';
import { terminalSize } from '../model/terminal-settings';
import { method } from './method';

const byId = z.object({ id: z.string() });
const word = z
  .string()
  .max(100_000)
  .regex(/^[^\0]*$/, 'must not contain a NUL character');

export const terminalApi = {
  /** The owner's shell, or `command`. With `attached`, it closes when this client goes. */
  'terminals.open': method<TerminalInfo>()(
    terminalSize.extend({
      command: z.array(word).min(1).optional(),
      cwd: word.optional(),
      env: z.record(word, word).optional(),
      attached: z.boolean().default(false),
    }),
  ),
  /** Waits until there is something to draw after `cursor`. A viewer that is slow to ask holds up nobody. */
  'terminals.read': method<FeedPage>()(byId.extend({ cursor: z.int().optional() })),
  'terminals.write': method()(byId.extend({ data: z.string().max(1024 * 1024) })),
  /** Fails unless the terminal still waits for a password, so that one is never typed where it would show. */
  'terminals.answer': method()(byId.extend({ secret: z.string().max(4000) })),
  /** Changes nothing, and gives false, if another viewer sizes this terminal or an agent opened it. `force` takes over. */
  'terminals.resize': method<boolean>()(byId.extend(terminalSize.shape).extend({ force: z.boolean().default(false) })),
  'terminals.hold': method()(byId.extend({ held: z.boolean() })),
  'terminals.cancelInput': method()(byId.extend({ inputId: z.int() })),
  /** `agentId` says whom a terminal of the owner's is shared with. */
  'terminals.setAccess': method()(byId.extend({ access: z.enum(ACCESS_LEVELS), agentId: z.string().optional() })),
  'terminals.close': method()(byId),
  /** Waits until there is output past `offset` or the job has ended. With no offset it gives the end so far. */
  'jobs.read': method<OutputPage>()(byId.extend({ offset: z.int().min(0).optional() })),
  'jobs.stop': method()(byId),
  'jobs.dismiss': method()(byId),
};
