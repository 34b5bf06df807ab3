import { createHash, createHmac, randomBytes, randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Plan } from '../core/tool';
import { none } from './params';
import { type AnyTool, defineTool } from './services';

const ALGORITHMS = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512', 'ripemd160'] as const;

const algorithm = z.string().toLowerCase().pipe(z.enum(ALGORITHMS)).default('sha256');
const encoding = z.enum(['hex', 'base64', 'base64url', 'latin1', 'binary']).default('hex');
const text = z.string().max(16 * 1024 * 1024);
// Either alphabet, padded or not, and wrapped as mail and PEM wrap it. Node would skip anything else in silence.
const base64 = text.refine((input) => !/[^\w+/=\s-]/.test(input), 'must be base64');

/** What is hashed or encoded is often a password or a key, so the log keeps none of it. */
function computes<Result>(summary: string, run: () => Result): Plan<Result> {
  return { summary, effects: [], loggedParams: {}, run };
}

export const cryptoTools: AnyTool[] = [
  defineTool({
    name: 'crypto.hash',
    description: 'Hash text.',
    params: z.object({ algorithm, input: text, encoding }),
    result: z.object({ algorithm: z.string(), digest: z.string(), length: z.int().describe('In bytes.') }),
    plan: ({ algorithm, input, encoding }) =>
      computes(`Hash text with ${algorithm}`, () => {
        const digest = createHash(algorithm).update(input).digest();
        return { algorithm, digest: digest.toString(encoding), length: digest.length };
      }),
  }),

  defineTool({
    name: 'crypto.uuid',
    description: 'A random UUID.',
    params: none,
    result: z.object({ uuid: z.string() }),
    plan: () => computes('Make a UUID', () => ({ uuid: randomUUID() })),
  }),

  defineTool({
    name: 'crypto.random',
    description: 'Random bytes, fit for keys.',
    params: z.object({ bytes: z.int().min(1).max(1024).default(16), encoding }),
    result: z.object({ bytes: z.int(), encoding: z.string(), value: z.string() }),
    plan: ({ bytes, encoding }) =>
      computes(`Make ${bytes} random bytes`, () => ({ bytes, encoding, value: randomBytes(bytes).toString(encoding) })),
  }),

  defineTool({
    name: 'crypto.hmac',
    description: 'Sign a message with a key.',
    params: z.object({ algorithm, key: text, message: text, encoding }),
    result: z.object({ algorithm: z.string(), digest: z.string() }),
    plan: ({ algorithm, key, message, encoding }) =>
      computes(`Sign a message with ${algorithm}`, () => ({
        algorithm,
        digest: createHmac(algorithm, key).update(message).digest().toString(encoding),
      })),
  }),

  defineTool({
    name: 'crypto.base64Encode',
    description: 'Encode text, as UTF-8, in base64.',
    params: z.object({ input: text }),
    result: z.object({ encoded: z.string() }),
    plan: ({ input }) => computes('Encode base64', () => ({ encoded: Buffer.from(input).toString('base64') })),
  }),

  defineTool({
    name: 'crypto.base64Decode',
    description: 'Decode base64 into UTF-8 text.',
    params: z.object({ input: base64 }),
    result: z.object({ decoded: z.string() }),
    plan: ({ input }) => computes('Decode base64', () => ({ decoded: Buffer.from(input, 'base64').toString() })),
  }),
];
