import { z } from 'zod';

/** The runners that can be handed a task, with their titles. Each name is also that of its program. */
export const DELEGATES = { claude: 'Claude Code', codex: 'Codex' } as const;

export type Delegate = keyof typeof DELEGATES;

export const delegationParams = z.object({
  task: z.string().max(1_000_000).describe('All that it needs to know. It sees nothing of your conversation.'),
  cwd: z.string().nullish().describe('The folder to work in, inside the workspace. The workspace by default.'),
  // Claude would take any other text for a search among the owner's own sessions.
  sessionId: z.guid().nullish().describe('From an earlier result, to go on where that left off.'),
});

export const delegationSchema = z.object({
  status: z.enum(['completed', 'max_iterations', 'error']),
  result: z.string().describe('Its last words.'),
  sessionId: z.string().nullable(),
  denied: z
    .array(z.object({ tool: z.string(), target: z.string(), reason: z.string() }))
    .describe('What it tried and was not allowed. A completed task may have left these undone.'),
  error: z.string().nullable(),
});

export type Delegation = z.infer<typeof delegationSchema>;

export interface DelegationRequest extends z.infer<typeof delegationParams> {
  runner: Delegate;
  /** A real path in the workspace. */
  cwd: string;
}
