import { literalPattern } from '../core/text/glob';

/** `certain` is false when the words could as well be an assignment: "Stop flickering", "Cancel job scheduling". */
export type StopRequest = { scope: 'current' } | { scope: 'all' } | { scope: 'one'; id: string; certain: boolean };

const MAX_LENGTH = 500;
const ORDER = /^(?:please )?(?:(?:can|could|would|will) you )?(?:please )?(?:stop|cancel|abort)(?: (.*))?$/i;
const CURRENT = /^(?:(?:the|this|your) ?)?(?:(?:current|active|ongoing|running) ?)?(?:task|job|work)?$/i;
const ALL =
  /^(?:everything|(?:all|every|active|ongoing)(?: (?:the|your))?(?: (?:active|running))?(?: (?:tasks?|jobs?|work))?)$/i;
const ONE = /^(?:the )?(task |job )?#?([\w-]+)$/i;

/** Only a message that is nothing but the order counts: "Stop the server from crashing" is work. */
export function parseStop(text: string, workerName: string): StopRequest | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const words = text
    .replace(new RegExp(`@${literalPattern(workerName)}(?![\\w-])|@[\\w-]+`, 'gi'), ' ')
    .replace(/[\s,:`"'“”*]+/g, ' ')
    .replace(/(?: (?:please|now))*[ .?!]*$/i, '')
    .trim();
  const order = ORDER.exec(words);
  if (!order) return undefined;
  const [, target = ''] = order;
  if (CURRENT.test(target)) return { scope: 'current' };
  if (ALL.test(target)) return { scope: 'all' };
  const [, noun, id] = ONE.exec(target) ?? [];
  return id ? { scope: 'one', id, certain: /^task-/i.test(id) || (noun !== undefined && /\d/.test(id)) } : undefined;
}
