import { z } from 'zod';
import type { LongText } from '../core/text/long-text';

/** A string that goes to the system, which would take a NUL for its end. */
export function systemText(maxLength: number): z.ZodString {
  return z
    .string()
    .max(maxLength)
    .refine((text) => !text.includes('\0'), 'must not contain a NUL character');
}

export const path = systemText(4096).describe('Relative to the workspace, or absolute.');

export const variableName = z
  .string()
  .max(1024)
  .regex(/^[^=\p{Cc}]+$/u, 'must be a variable name, without "="');

/** A duration in milliseconds. A longer one than `max` is cut to it, and 0 or null means the default. */
export function timeoutMs(fallback: number, max: number): z.ZodType<number, number | null | undefined> {
  return z
    .number()
    .min(0)
    .nullable()
    .default(fallback)
    .transform((ms) => Math.min(ms || fallback, max))
    .describe(`In milliseconds, at most ${max}.`);
}

export const sandbox = z
  .boolean()
  .nullish()
  .describe("False asks the owner to let it run outside the sandbox, with the owner's whole account.");

/** For a field of a result that may hold megabytes. To its caller it is a string like any other. */
export const longText: z.ZodType<string | LongText> = z.string();

export const none = z.object({});
