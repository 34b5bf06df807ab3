import type { z } from 'zod';
import { parseParams } from '../../shared/rpc/params';
import { LIST, OPEN, type Operation, OPERATIONS } from '../terminal/operations';
import type { TerminalSession } from '../terminal/session';
import { inputSchemaOf } from '../tools/model/schema';
import type { TerminalRegistry } from './terminal-registry';

export interface TerminalTool {
  /** Such as `terminal_send`. */
  name: string;
  description: string;
  /** JSON Schema. */
  inputSchema: { type: 'object'; [keyword: string]: unknown };
  /** Checks the arguments, and gives the same result as the method of that name does. */
  execute(args?: unknown, signal?: AbortSignal): Promise<unknown>;
}

function tool<Params extends z.ZodType>(
  verb: string,
  { description, params }: { description: string; params: Params },
  run: (params: z.output<Params>, signal?: AbortSignal) => unknown,
): TerminalTool {
  const execute = async (args?: unknown, signal?: AbortSignal): Promise<unknown> =>
    run(parseParams(params, args), signal);
  return { name: `terminal_${verb}`, description, inputSchema: inputSchemaOf(params), execute };
}

/** The eight terminal tools, for any model runtime. */
export function createTerminalTools(registry: TerminalRegistry): TerminalTool[] {
  return [
    tool('open', OPEN, async ({ name, command, ...size }) =>
      OPEN.describe(
        (await registry.open({ ...size, name: name ?? undefined, command: command ?? undefined })) as TerminalSession,
      ),
    ),
    ...Object.entries<Operation>(OPERATIONS).map(([verb, operation]) =>
      tool(verb, operation, (params, signal) => {
        const session = registry.get(params.id) as TerminalSession;
        session.check(operation.need);
        return operation.run(session, params, signal);
      }),
    ),
    tool('list', LIST, () => ({ terminals: (registry.list() as TerminalSession[]).map(LIST.describe) })),
  ];
}
