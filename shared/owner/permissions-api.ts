import { z } from 'zod';
import type { Abilities } from '../model/ability';
import { MODES } from '../model/mode';
import type { Rule } from '../model/rule';
import type { SandboxServer } from '../model/server';
import { method, none } from './method';

/** Null stands for the agents that run inside Gangway, which share one list of rules. */
const ruleHolder = z.string().nullable();

export const permissionsApi = {
  'permissions.abilities': method<Abilities>()(z.object({ mode: z.enum(MODES) })),
  /** Rules as an owner types them, all or none. `cwd` is for exact commands and relative paths; the workspace by default. */
  'rules.add': method<Rule[]>()(
    z.object({
      agentId: ruleHolder,
      rules: z.array(z.string().max(10_000)).min(1).max(100),
      cwd: z.string().min(1).optional(),
    }),
  ),
  'rules.remove': method()(z.object({ agentId: ruleHolder, ruleId: z.int() })),
  /** Gives an agent's mode, folders and rules to the connections that have paired under its name since. */
  'agents.extend': method()(z.object({ agentId: z.string() })),
  'sandbox.servers': method<SandboxServer[]>()(none),
  /** Makes the server reachable on this machine's loopback for as long as its sandbox runs. */
  'sandbox.openServer': method<{ url: string }>()(z.object({ agentId: z.string(), port: z.int() })),
};
