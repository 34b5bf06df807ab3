import { z } from 'zod';
import { baseUrlSchema } from './settings';
import { wordsOf } from './text';

const word = z
  .string()
  .max(10_000)
  .regex(/^[^\0]*$/, 'must hold no NUL');

/** It begins the names of the server's tools, which providers keep to these characters. */
export const mcpNameSchema = z
  .string()
  .trim()
  .regex(/^[a-z][\w-]{0,31}$/i, 'use a letter, then up to 31 letters, digits, - or _');

export const mcpServerSchema = z.union(
  [
    z.strictObject({
      command: word.trim().min(1),
      args: z.array(word).max(200).optional(),
      env: z.record(z.string().regex(/^[^\s=\0]+$/), word).optional(),
      cwd: word.min(1).optional(),
    }),
    z.strictObject({
      url: baseUrlSchema,
      headers: z
        .record(z.string().regex(/^[\w-]+$/), z.string().regex(/^[ -~]*$/, 'must be one plain line'))
        .optional(),
    }),
  ],
  { error: 'give a command or an address, with variables and headers whose names are single words' },
);

/** How to reach an MCP server: a program to start, or an address. */
export type McpServer = z.output<typeof mcpServerSchema>;

/** A saved server, without its variables and headers. */
export interface McpServerSummary {
  name: string;
  /** Its command line or address. */
  target: string;
  /** Null until it has been reached. */
  tools: string[] | null;
  /** Why the last attempt to reach it failed. */
  error: string | null;
}

/** What the owner typed, as `NAME=value` or `Name: value`. */
export function parsePairs(typed: readonly string[], divider: '=' | ':'): Record<string, string> {
  return Object.fromEntries(
    typed.map((pair) => {
      const at = pair.indexOf(divider);
      // It may be a bare secret, so it is not quoted.
      if (at < 1)
        throw new Error(divider === '=' ? 'Write a variable as NAME=value.' : 'Write a header as Name: value.');
      return [pair.slice(0, at).trim(), pair.slice(at + 1).trim()];
    }),
  );
}

/** An address, or a command line. */
export function parseTarget(typed: string): McpServer {
  if (/^https?:\/\//i.test(typed.trim())) return { url: typed.trim() };
  const [command = '', ...args] = wordsOf(typed);
  return { command, args };
}
