import { execFile } from 'node:child_process';
import { clearScreenDown, createInterface, cursorTo, moveCursor } from 'node:readline';
import { promisify } from 'node:util';
import type { Approval, ApprovalAnswer } from '../../shared/model/approval';
import { approvalSections, ARMING_MS } from '../../shared/model/approval-text';
import type { ChatEntry, QuestionBody } from '../../shared/model/chat';
import { oneLine } from '../../shared/model/text';
import type { OwnerClient } from '../../shared/owner/client';
import type { OwnerState } from '../../shared/owner/state';
import { messageOf } from '../../shared/rpc/errors';
import { nameOf } from './narrator';
import { paint, print, quoted } from './output';

interface Asking {
  id: string | number;
  lines: string[];
  prompt: string;
  /** Null when `typed` is no answer. */
  send(typed: string): Promise<void> | null;
}

/** Whether someone can type here. A background job that read its terminal would be suspended, agents and all. */
export async function hasKeyboard(): Promise<boolean> {
  if (!process.stdout.isTTY || !process.stdin.isTTY) return false;
  if (process.platform === 'win32') return true;
  const groups = promisify(execFile)('ps', ['-o', 'pgid=', '-o', 'tpgid=', '-p', String(process.pid)]);
  // Small containers have no ps, and no job control either.
  const { stdout } = await groups.catch(() => ({ stdout: '' }));
  const [own, foreground] = stdout.trim().split(/\s+/);
  return foreground === undefined || own === foreground;
}

/** Only a whole word says yes: a sentence that happens to start with one was meant for something else. */
export function parseAnswer(typed: string): { answer: ApprovalAnswer; message?: string } | null {
  const text = typed.normalize('NFKC').trim();
  if (/^(y|yes)$/i.test(text)) return { answer: 'once' };
  if (/^(a|always)$/i.test(text)) return { answer: 'always' };
  const no = /^no?(?:[\s,:]+(.*))?$/i.exec(text);
  return no && { answer: 'no', message: no[1] || undefined };
}

function askApproval(owner: OwnerClient, approval: Approval): Asking {
  const sections = approvalSections(approval).flatMap(({ label, text }) => [`  ${label}`, ...quoted(text)]);
  return {
    id: approval.id,
    lines: [
      `${paint('yellow', 'Approval:')} ${nameOf(approval.agentLabel)} asks to: ${oneLine(approval.summary, 200)}`,
      ...sections,
    ],
    prompt: `Allow? y = once, ${approval.rules.length > 0 ? 'a = always, ' : ''}n [reason] = no: `,
    send(typed) {
      const reply = parseAnswer(typed);
      return reply && owner.call('approvals.answer', { id: approval.id, ...reply });
    },
  };
}

function askQuestion(owner: OwnerClient, { id, body }: ChatEntry<QuestionBody>, label: string | undefined): Asking {
  const fallback = body.defaultResponse === null ? [] : ['  Enter alone answers', ...quoted(body.defaultResponse)];
  return {
    id,
    lines: [`${paint('yellow', 'Question:')} ${nameOf(label)} asks`, ...quoted(body.text), ...fallback],
    prompt: 'Your answer: ',
    send: (response) =>
      response === '' && body.defaultResponse === null ? null : owner.call('chat.answer', { entryId: id, response }),
  };
}

/** Puts waiting approvals and questions to the person at this terminal, one at a time. */
export class Prompt {
  private readonly input = createInterface({
    input: process.stdin,
    output: process.stdout,
    prompt: '',
    historySize: 0,
  });
  private current: Asking | null = null;
  private arming: NodeJS.Timeout | undefined;
  private phase: 'idle' | 'open' | 'sent' | 'closed' = 'idle';

  constructor(
    private readonly owner: OwnerClient,
    onInterrupt: () => void,
  ) {
    this.input.on('line', (typed) => this.answer(typed));
    // Ctrl-C, Ctrl-D or a hang-up: nobody is left here to ask.
    this.input
      .on('error', () => {})
      .once('close', () => {
        // At once, since another prompt would read the terminal again and keep the process alive.
        this.phase = 'closed';
        clearTimeout(this.arming);
        onInterrupt();
      });
  }

  /** Prints above whatever is being typed. */
  readonly say = (...lines: string[]): void => {
    if (this.phase === 'closed') return;
    moveCursor(process.stdout, 0, -this.input.getCursorPos().rows);
    cursorTo(process.stdout, 0);
    clearScreenDown(process.stdout);
    print(...lines);
    this.input.prompt(true);
  };

  follow({ approvals, questions, threads }: OwnerState): void {
    if (this.phase === 'closed') return;
    if (this.current) {
      if ([...approvals, ...questions].some(({ id }) => id === this.current?.id)) return;
      const settledHere = this.phase === 'sent';
      this.current = null;
      this.reset('idle', '');
      if (!settledHere) this.say(paint('dim', 'That was answered elsewhere, or is no longer waiting.'));
    }
    const [[approval], [question]] = [approvals, questions];
    if (approval) this.ask(askApproval(this.owner, approval));
    else if (question) this.ask(askQuestion(this.owner, question, threads[question.threadId]?.title));
  }

  close(): void {
    this.input.close();
  }

  private ask(asking: Asking): void {
    this.current = asking;
    this.say('', ...asking.lines);
    this.arming = setTimeout(() => this.reset('open', asking.prompt), ARMING_MS);
  }

  /** Drops what has been typed so far, which was meant for something else. */
  private reset(phase: 'idle' | 'open' | 'sent', prompt: string): void {
    clearTimeout(this.arming);
    this.phase = phase;
    this.input.write(null, { ctrl: true, name: 'e' });
    this.input.write(null, { ctrl: true, name: 'u' });
    this.input.setPrompt(prompt);
    this.input.prompt();
  }

  private answer(typed: string): void {
    const asking = this.current;
    if (this.phase !== 'open' || !asking) return;
    const sent = asking.send(typed);
    if (!sent) return this.input.prompt();
    this.reset('sent', '');
    sent.catch((error: unknown) => {
      this.say(paint('red', messageOf(error)));
      if (this.current === asking && this.phase === 'sent') this.reset('open', asking.prompt);
    });
  }
}
