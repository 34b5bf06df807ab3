import type { ChatBody, ChatEntry } from '../../shared/model/chat';
import { addUsage, NO_USAGE, type ToolCard, type TurnEvent } from '../../shared/model/conversation';
import { clip } from '../../shared/model/text';
import { abandoned, type Chat } from '../core/chat';
import type { Secrets } from '../core/secrets';

// Words arrive by the hundred a second, and each update carries the whole answer.
const SHOW_EVERY_MS = 60;
const MAX_CARD_TEXT = 32_000;
const CHANGES_NOTHING =
  /^(read|list|glob|grep|todo|ask|skill|batch|task|web_?fetch|web_?search|codesearch|watch_job|watch_every|list_watches|cancel_watch|result_page)$/i;

/** A card keeps enough to judge a call by. The model, and `gangway run`, get all of it. */
function shortened({ input, title, output, diff, ...card }: ToolCard): ToolCard {
  const fits = (JSON.stringify(input) ?? '').length <= MAX_CARD_TEXT;
  const [shownOutput, shownDiff] = [output, diff].map((text) => text && clip(text, MAX_CARD_TEXT));
  return { ...card, title: clip(title, 1000), input: fits ? input : null, output: shownOutput, diff: shownDiff };
}

/** Writes one turn's events into its chat thread, and adds up what they say. */
export class Transcript {
  usage = NO_USAGE;
  lastWords = '';
  acted = false;
  private answer: ChatEntry | undefined;
  private showTimer: NodeJS.Timeout | undefined;
  private todos: ChatEntry | undefined;
  private readonly runningCards = new Map<string, ChatEntry>();

  constructor(
    private readonly threadId: string,
    private readonly chat: Chat,
    private readonly secrets: Secrets,
  ) {}

  add(event: TurnEvent): void {
    if (event.type === 'text') return this.addWords(event.text);
    this.endAnswer();
    switch (event.type) {
      case 'step-finish':
        this.usage = addUsage(this.usage, event.usage);
        break;
      case 'tool':
        this.showCard(event.card);
        break;
      case 'todos':
        this.todos = this.show(this.todos, { kind: 'todos', todos: event.todos });
        break;
      case 'notice':
        this.show(undefined, { kind: 'notice', title: event.title, text: event.text ?? '' });
    }
  }

  close(): void {
    this.endAnswer();
    for (const entry of this.runningCards.values()) this.show(entry, abandoned(entry.body));
  }

  private showCard(card: ToolCard): void {
    this.acted ||= !CHANGES_NOTHING.test(card.tool);
    const body: ChatBody = { kind: 'tool', ...shortened(this.secrets.mask(card)) };
    const entry = this.show(this.runningCards.get(card.callId), body);
    if (card.status === 'running') this.runningCards.set(card.callId, entry);
    else this.runningCards.delete(card.callId);
  }

  private addWords(text: string): void {
    if (this.answer) {
      this.lastWords += text;
      this.showTimer ??= setTimeout(() => {
        try {
          this.showAnswer(true);
        } catch {
          // A disk that stays full fails the turn at its next event, where the error has somewhere to go.
        }
      }, SHOW_EVERY_MS);
    } else if (text.trim()) {
      this.lastWords = text;
      this.showAnswer(true);
    }
  }

  private showAnswer(streaming: boolean): void {
    clearTimeout(this.showTimer);
    this.showTimer = undefined;
    this.answer = this.show(this.answer, { kind: 'answer', text: this.lastWords, streaming });
  }

  private endAnswer(): void {
    if (this.answer) this.showAnswer(false);
    this.answer = undefined;
  }

  private show(before: ChatEntry | undefined, unmasked: ChatBody): ChatEntry {
    const body = this.secrets.mask(unmasked);
    if (!before) return this.chat.post(this.threadId, body);
    const entry = { ...before, body };
    this.chat.revise(entry);
    return entry;
  }
}
