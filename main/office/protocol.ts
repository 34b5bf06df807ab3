import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { clip } from '../../shared/model/text';

const MAX_TEXT = 100_000;

/** A field that is absent or malformed is undefined, so that a message can still be answered. */
function lenient<Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> {
  return schema.optional().catch(undefined);
}

// Bounded, because ids are sent back and the office closes the socket on a frame of over 2 MiB.
const id = z.string().min(1).max(10_000);
const text = lenient(z.string());
const textPart = z.object({ kind: z.literal('text'), text: z.string().trim().min(1) });

const message = z
  .object({ messageId: lenient(id), parts: z.array(lenient(textPart)).catch([]) })
  .catch({ messageId: undefined, parts: [] })
  .transform(({ messageId, parts }) => ({ messageId, text: parts.flatMap((part) => part?.text ?? []).join('\n\n') }));

const request = {
  message,
  projectId: text,
  officeTaskId: text,
  context: lenient(
    z.object({
      project: lenient(z.object({ id: text, name: text })),
      task: lenient(z.object({ id: text, title: text, workerTaskId: text })),
    }),
  ),
};

const fromOffice = z.discriminatedUnion('type', [
  z.object({ type: z.literal('registered') }),
  z.object({ type: z.literal('error'), error: z.string().catch('The office reported an error.') }),
  z.object({
    type: z.literal('task'),
    taskId: id,
    priority: z.enum(['low', 'medium', 'high']).catch('medium'),
    // A malformed one must fail the task, not send it down the older route.
    artifactUpload: z.object({ url: z.string(), token: z.string() }).nullish().catch({ url: '', token: '' }),
    mcpServers: z.unknown().optional(),
    ...request,
  }),
  z.object({ type: z.literal('task_update_ack'), taskId: id, state: z.string() }),
  z.object({ type: z.literal('task_cancel'), taskId: id, reason: text }),
  z.object({ type: z.literal('direct_message'), ...request }),
]);

export type FromOffice = z.output<typeof fromOffice>;
export type Assignment = Extract<FromOffice, { type: 'task' }>;
export type Question = Extract<FromOffice, { type: 'direct_message' }>;

/** What names a delivered ZIP in the update that completes a task. */
export type Delivery = { uploadedArtifactIds: string[] } | { artifacts: object[] };

/** Undefined for whatever needs no action or is not understood. Neither is ever answered. */
export function parseFrame(frame: string): FromOffice | undefined {
  try {
    return fromOffice.parse(JSON.parse(frame));
  } catch {
    return undefined;
  }
}

export function projectOf({ projectId, context }: Assignment | Question): string | undefined {
  return projectId ?? context?.project?.id;
}

function ourMessage(words: string): object {
  const part = {
    kind: 'text',
    mimeType: 'text/markdown',
    text: clip(words.trim(), MAX_TEXT) || 'No answer was given.',
  };
  return { messageId: randomUUID(), role: 'agent', parts: [part] };
}

function update({ taskId, message: { messageId } }: Assignment, state: string, words: string): object {
  return { type: 'task_update', taskId, inReplyTo: messageId, status: { state }, message: ourMessage(words) };
}

export function working(task: Assignment): object {
  return update(task, 'working', 'Work has started.');
}

export function completed(task: Assignment, result: string, delivery?: Delivery): object {
  return { ...update(task, 'completed', result), ...delivery };
}

export function failed(task: Assignment, code: string, problem: string): object {
  return { ...update(task, 'failed', problem), error: { code, message: clip(problem, MAX_TEXT) } };
}

export function answer(question: Question, words: string): object {
  return { type: 'direct_message_response', inReplyTo: question.message.messageId, message: ourMessage(words) };
}
