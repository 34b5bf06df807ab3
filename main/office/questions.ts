import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { oneLine } from '../../shared/model/text';
import { failure, messageOf } from '../../shared/rpc/errors';
import { childOf } from '../core/signals';
import type { Link } from './connection';
import { answer, projectOf, type Question } from './protocol';
import type { Worker } from './worker';

// The office forgets a question after five minutes, and closes the socket on a reply to one that it has forgotten.
const GIVE_UP_MS = 240_000;
const LAST_REPLY_MS = 270_000;
const MAX_WAITING = 100;
const LINES_OF_PROGRESS = 5;

/** Answers the direct messages of one registration, each at most once. */
export class Questions {
  private readonly open = new Set<string>();

  /** `obey` gives the reply to a message that is an order to stop. */
  constructor(
    private readonly worker: Worker,
    private readonly link: Link,
    private readonly obey: (question: Question) => string | undefined,
  ) {}

  accept(question: Question): void {
    const { messageId, text } = question.message;
    if (messageId === undefined || this.open.has(messageId)) return;
    const { board, services } = this.worker;
    const askedAt = Date.now();
    this.open.add(messageId);
    board.note('message', `Asked: ${text}`);
    const reply = (words: string, failed = false): void => {
      this.open.delete(messageId);
      // By the clock, since timers stand still while the computer sleeps.
      if (this.link.signal.aborted || Date.now() - askedAt > LAST_REPLY_MS) return;
      this.link.send(answer(question, services.secrets.maskText(words)));
      board.note('message', `Answered: ${words}`, { failed });
    };
    // An order to stop does not wait in the queue.
    const obeyed = this.obey(question);
    if (obeyed !== undefined) return reply(obeyed);
    this.think(question).then(reply, (error: unknown) => reply(`I could not answer. ${messageOf(error)}`, true));
  }

  private async think(question: Question): Promise<string> {
    const { config, messageQueue, errands, http, workspace } = this.worker;
    const { text } = question.message;
    if (!text) throw failure('empty', 'The message has no text.');
    if (Buffer.byteLength(text) > config.maxMessageBytes)
      throw failure('too_large', `The message is over ${config.maxMessageBytes} bytes.`);
    if (messageQueue.length >= MAX_WAITING) throw failure('busy', 'Too many questions are waiting.');
    // No task can have this name.
    const folder = join(workspace, '.questions');
    mkdirSync(folder, { recursive: true });
    const life = childOf(this.link.signal);
    const timer = setTimeout(() => life.abort(failure('timed_out', 'It took too long.')), GIVE_UP_MS);
    const office = { http, projectId: projectOf(question), servers: {} };
    const errand = { agent: config.agent, office, folder, taskId: null, title: oneLine(text, 60), signal: life.signal };
    try {
      const work = (): Promise<string> =>
        errands.run({ ...errand, prompt: `${this.progress()}\n\nA question from the office:\n\n${text}` });
      return await this.worker.track(messageQueue.run(work, life.signal));
    } finally {
      clearTimeout(timer);
      life.abort();
    }
  }

  /** The office also uses questions to ask how a long task is going. */
  private progress(): string {
    const lines = this.worker.board.linesAfter(0);
    const tasks = this.worker.tasks.unfinished().filter(({ record }) => record.source === 'office');
    const reports = tasks.slice(0, 20).map(({ record: { id, taskId, state, title } }) => {
      const latest = lines.filter(({ task, kind }) => task === id && kind === 'tool').slice(-LINES_OF_PROGRESS);
      return [`- ${taskId} (${state}): ${title}`, ...latest.map(({ text }) => `  - ${text}`)].join('\n');
    });
    return tasks.length > 0
      ? `Your tasks, with their latest steps:\n${reports.join('\n')}`
      : 'You have no task in hand.';
  }
}
