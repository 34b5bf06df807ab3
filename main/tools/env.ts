import { z } from 'zod';
import { failure } from '../../shared/rpc/errors';
import type { Caller } from '../core/caller';
import { credentialIn } from '../core/credentials';
import { systemText, variableName } from './params';
import { type AnyTool, defineTool } from './services';

const MAX_OVERLAY = 1000;

function overlay(caller: Caller, name: string, value: string | null): void {
  if (!Object.hasOwn(caller.env, name) && Object.keys(caller.env).length >= MAX_OVERLAY) {
    throw failure('too_many_variables', `You have already set or unset ${MAX_OVERLAY} variables.`);
  }
  caller.setEnv(name, value);
}

export const envTools: AnyTool[] = [
  defineTool({
    name: 'env.get',
    description: 'One variable of the environment that your commands get. Credentials are left out of it.',
    params: z.object({ name: variableName }),
    result: z.object({ name: z.string(), exists: z.boolean(), value: z.string().nullable() }),
    plan: ({ name }, caller, { environments }) => ({
      summary: `Read the variable ${name}`,
      effects: [],
      async run() {
        const env = await environments.forAgent(caller.env);
        // Windows ignores the case of names.
        const stored = Object.keys(env).find((key) =>
          process.platform === 'win32' ? key.toUpperCase() === name.toUpperCase() : key === name,
        );
        return { name, exists: stored !== undefined, value: stored === undefined ? null : (env[stored] ?? null) };
      },
    }),
  }),

  defineTool({
    name: 'env.list',
    description: 'The environment that your commands get, sorted by name.',
    params: z.object({ prefix: z.string().max(1024).nullish() }),
    result: z.object({ count: z.int(), vars: z.array(z.object({ name: z.string(), value: z.string() })) }),
    plan: ({ prefix }, caller, { environments }) => ({
      summary: 'List variables',
      effects: [],
      async run() {
        const vars = Object.entries(await environments.forAgent(caller.env))
          .filter(([name]) => name.startsWith(prefix ?? ''))
          .map(([name, value]) => ({ name, value }))
          .sort((a, b) => (a.name < b.name ? -1 : 1));
        return { count: vars.length, vars };
      },
    }),
  }),

  defineTool({
    name: 'env.set',
    description: 'Set a variable for your own later commands, until Gangway restarts. Nobody else sees it.',
    params: z.object({
      name: variableName,
      value: z.union([systemText(100_000), z.number(), z.boolean()]).transform(String),
    }),
    result: z.object({ name: z.string(), value: z.string(), set: z.boolean() }),
    plan: ({ name, value }, caller) => ({
      summary: `Set the variable ${name}`,
      effects: [],
      loggedParams: { name, value: credentialIn(name, value) === undefined ? value : '[secret]' },
      run() {
        overlay(caller, name, value);
        return { name, value, set: true };
      },
    }),
  }),

  defineTool({
    name: 'env.unset',
    description: 'Remove a variable from your own later commands.',
    params: z.object({ name: variableName }),
    result: z.object({ name: z.string(), unset: z.boolean() }),
    plan: ({ name }, caller, { environments }) => ({
      summary: `Unset the variable ${name}`,
      effects: [],
      async run() {
        // Taking back one's own variable leaves no overlay behind, which would go on voiding rules.
        const inherited = Object.hasOwn(await environments.forAgent({}), name);
        if (inherited) overlay(caller, name, null);
        else caller.setEnv(name, undefined);
        return { name, unset: true };
      },
    }),
  }),
];
