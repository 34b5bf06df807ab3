import type { z } from 'zod';
import { invalidParam } from './errors';

/** Validates a call's parameters. The error names the first bad one. */
export function parseParams<Schema extends z.ZodType>(schema: Schema, params: unknown): z.output<Schema> {
  const parsed = schema.safeParse(params ?? {});
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw invalidParam(issue?.path.join('.') || 'params', issue?.message ?? 'not valid');
}
