import { z } from 'zod';
import { failure } from '../../../../shared/rpc/errors';
import type { Program } from '../program';

export interface Handlers {
  notified(method: string, params: unknown): void;
  /** Undefined for a method that Gangway does not answer. */
  asked(method: string, params: unknown): Promise<object | undefined>;
}

const envelope = z.object({
  id: z.union([z.number(), z.string()]).optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

/** The app server's JSON-RPC, which goes both ways and has no `jsonrpc` field. */
export class Connection {
  handlers: Handlers | undefined;
  private readonly waiting = new Map<unknown, (reply: z.infer<typeof envelope>) => void>();
  private lastId = 0;

  constructor(private readonly program: Program) {
    program.listen((message) => this.receive(envelope.parse(message)));
  }

  async request(method: string, params: object): Promise<unknown> {
    const id = ++this.lastId;
    this.program.send({ id, method, params });
    const { result, error } = await new Promise<z.infer<typeof envelope>>((settle) => this.waiting.set(id, settle));
    if (error) throw failure('runner_failed', `Codex failed: ${error.message}`);
    return result;
  }

  private async receive(message: z.infer<typeof envelope>): Promise<void> {
    const { id, method, params } = message;
    if (method === undefined) return this.waiting.get(id)?.(message);
    if (id === undefined) return this.handlers?.notified(method, params);
    const result = await this.handlers?.asked(method, params);
    const error = { code: -32601, message: `Gangway does not answer ${method}.` };
    this.program.send(result ? { id, result } : { id, error });
  }
}
