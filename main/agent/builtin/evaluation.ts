import { messageOf } from '../../../shared/rpc/errors';
import type { Model } from '../models/model';
import { askAside } from '../models/request';
import type { Turn } from '../runner';
import { recordOf } from './compaction';
import type { History } from './history';

const MAX_RECORD_CHARS = 100_000;
const EXPECT =
  'You are given a task for a coding agent. In two or three sentences, say what must be true once it is done.';
const SCORE =
  'Judge from the record whether the expected outcome was reached. Trust results, not claims. ' +
  'Begin with "Score: N/10", then give your reason in two sentences.';

/** The model first says what done would mean, without seeing the work, and then scores the work against that. */
export async function evaluate(history: History, request: string, model: Model, turn: Turn): Promise<void> {
  try {
    const expected = `Expected: ${await askAside(model, EXPECT, request, turn)}`;
    const record = recordOf(history.messages).slice(-MAX_RECORD_CHARS).toWellFormed();
    const score = await askAside(model, SCORE, `${expected}\n\nRecord:\n${record}`, turn);
    turn.emit({ type: 'notice', title: 'Evaluation', text: `${expected}\n${score}` });
  } catch (error) {
    turn.emit({ type: 'notice', title: 'The evaluation failed', text: messageOf(error) });
  }
}
