import type { CallToolResult } from '@modelcontextprotocol/server';
import { failure } from '../../../shared/rpc/errors';
import type { Caller } from '../../core/caller';
import type { AgentConnection } from '../../core/paired-agent';
import type { ModelResult, Toolbox } from '../../core/toolbox';
import type { DoorParts } from '../door';
import { LongCalls, LONGEST_WAIT_MS, PATIENCE_MS } from './long-calls';

const MAX_RUNNING = 256;
const TOO_MANY: ModelResult = { text: `${MAX_RUNNING} of your calls are running. Let some finish.`, isError: true };
const CANCELLED = failure('cancelled', 'The client cancelled this call.');

/** The parameter with which each of these tools would wait for longer than a client does. */
const WAITS: Record<string, string | undefined> = {
  job_wait: 'timeoutMs',
  terminal_wait: 'timeoutMs',
  terminal_send: 'timeoutMs',
  agent_inbox: 'waitMs',
};

type Args = Record<string, unknown>;

/** A call in flight. A cancelled one has no reply. */
export interface Exchange {
  reply: Promise<CallToolResult | undefined>;
  cancel(): void;
}

function withShortWait(tool: string, args: Args): Args {
  const param = WAITS[tool];
  const asked = param && args[param];
  return param && typeof asked === 'number' && asked > LONGEST_WAIT_MS ? { ...args, [param]: LONGEST_WAIT_MS } : args;
}

/** One agent's presence over MCP, which has no connections of its own: its calls, long results and inbox. */
export class McpSession {
  private readonly running = new Set<AbortController>();
  /** Those that the client still waits for. Whole exchanges would keep their results alive in the map's old tables. */
  private readonly awaited = new Map<string, AbortController>();
  private readonly longCalls = new LongCalls(() => this.waitsFor());
  private mayHaveMail = true;

  constructor(
    private readonly connection: AgentConnection,
    private readonly toolbox: Toolbox,
    private readonly parts: DoorParts,
    /** Told when a call ends. */
    private readonly onActivity?: () => void,
  ) {
    const { agentId, signal } = connection;
    const stopWatching = parts.chat.watchInbox(agentId, () => (this.mayHaveMail = true));
    signal.addEventListener('abort', () => {
      stopWatching();
      for (const call of this.running) call.abort(signal.reason);
    });
  }

  get busy(): boolean {
    return this.running.size > 0;
  }

  /** `key` is the name by which the client may cancel it. */
  call(key: string, tool: string, args: Args = {}): Exchange {
    const controller = new AbortController();
    let isAnswered = false;
    this.awaited.set(key, controller);
    return {
      reply: this.inTime(tool, withShortWait(tool, args), controller).then((result) => {
        this.awaited.delete(key);
        isAnswered = true;
        return controller.signal.reason === CANCELLED ? undefined : this.present(result);
      }),
      // Once the client has a handle, hanging up no longer ends the work.
      cancel: () => void (isAnswered || controller.abort(CANCELLED)),
    };
  }

  cancel(key: string): void {
    this.awaited.get(key)?.abort(CANCELLED);
  }

  private inTime(tool: string, args: Args, controller: AbortController): Promise<ModelResult> {
    const { signal } = controller;
    const ofLongCall = this.longCalls.answer(tool, args, signal);
    if (ofLongCall) return ofLongCall;
    if (this.running.size >= MAX_RUNNING) return Promise.resolve(TOO_MANY);
    if (this.connection.signal.aborted) controller.abort(this.connection.signal.reason);

    this.running.add(controller);
    const source = (): Caller => this.connection.caller(signal);
    const work = this.toolbox.run(tool, args, (method, params) => this.parts.gate.call(source, method, params));
    return new Promise((resolve) => {
      const timer = setTimeout(() => resolve(this.longCalls.adopt(tool, work, controller)), PATIENCE_MS);
      void work.then((result) => {
        clearTimeout(timer);
        this.running.delete(controller);
        this.onActivity?.();
        resolve(tool === 'job_list' ? { ...result, text: result.text + this.longCalls.list() } : result);
      });
    });
  }

  private present({ text, image, isError }: ModelResult): CallToolResult {
    const content: CallToolResult['content'] = [{ type: 'text', text }];
    if (image) content.push({ type: 'image', ...image });
    if (this.mayHaveMail && !this.connection.signal.aborted) {
      this.mayHaveMail = false;
      const mail = this.parts.chat.takeInbox(this.connection.agentId).map((message) => message.text);
      const said = `The owner wrote to you (answer with agent_message):\n${mail.join('\n\n')}`;
      if (mail.length > 0) content.push({ type: 'text', text: this.toolbox.bound(said) });
    }
    return isError ? { content, isError } : { content };
  }

  private waitsFor(): string {
    const asking = this.parts.events.state.approvals.some(({ agentId }) => agentId === this.connection.agentId);
    return asking ? ' (the owner has yet to approve one of your calls)' : '';
  }
}
