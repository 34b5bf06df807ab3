import type { OwnerClient } from '../../../shared/owner/client';
import type { OwnerState } from '../../../shared/owner/state';
import { RpcError } from '../../../shared/rpc/errors';
import type { HostOptions } from '../../host';
import { type Attachment, attachOrStart } from '../attach';
import { Prompt } from '../prompt';
import { note } from './text-formats';

export function isLeaving(error: unknown): boolean {
  return error instanceof RpcError && (error.reason === 'disconnected' || error.reason === 'shutting_down');
}

/**
 * A run's hold on a host. Runs that start together share the host of whichever came first, so that one stays until
 * their turns have ended, and the others move on to a new one when it has gone.
 */
export class HostLink {
  private attachment: Attachment | undefined;
  private prompt: Prompt | undefined;

  /** With `attends`, approvals and questions are put to the person at this terminal. */
  constructor(
    private readonly options: HostOptions,
    private readonly attends: boolean,
    private readonly interrupt: AbortController,
  ) {}

  /** True if nobody can be asked: there is no keyboard here, and no other process that could have a window. */
  get isUnattended(): boolean {
    return !this.attends && Boolean(this.attachment?.host);
  }

  /** `work` is repeated if the host leaves under it. */
  async use<Result>(work: (owner: OwnerClient) => Promise<Result>): Promise<Result> {
    for (;;) {
      const { owner, host } = (this.attachment ??= await this.attach());
      try {
        return await work(owner);
      } catch (error) {
        if (host || !isLeaving(error)) throw error;
        await owner.closed;
        this.attachment = undefined;
      }
    }
  }

  async close(): Promise<void> {
    const { attachment } = this;
    if (attachment?.host && !this.interrupt.signal.aborted) await this.outlastOthers(attachment.host.owner());
    this.closePrompt();
    await attachment?.close();
  }

  private async attach(): Promise<Attachment> {
    const attachment = await attachOrStart(this.options);
    const { owner } = attachment;
    if (this.attends) owner.subscribe((state) => this.ask(owner, state), { attends: true });
    return attachment;
  }

  /** The keyboard is taken only while something waits. */
  private ask(owner: OwnerClient, state: OwnerState): void {
    const waits = state.approvals.length + state.questions.length > 0;
    if (waits) this.prompt ??= new Prompt(owner, () => this.prompt && this.interrupt.abort());
    this.prompt?.follow(state);
    if (!waits) this.closePrompt();
  }

  private closePrompt(): void {
    const { prompt } = this;
    this.prompt = undefined;
    prompt?.close();
  }

  private async outlastOthers(owner: OwnerClient): Promise<void> {
    await new Promise<void>((resolve) => {
      void owner.closed.then(resolve);
      const onState = ({ conversations }: OwnerState, event: unknown): void => {
        if (!Object.values(conversations).some(({ turn }) => turn)) resolve();
        else if (!event && process.stderr.isTTY) note('Waiting for another run, which works in this process.', 'dim');
      };
      owner.subscribe(onState, { attends: false });
    });
    // It fails only if the host has been closed meanwhile.
    await owner.call('turns.allTaken').catch(() => {});
  }
}
