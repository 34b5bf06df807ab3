import { z } from 'zod';

/** The two methods that the door answers itself, before any pairing. */
export const handshake = {
  ping: {
    description: 'Check that the host answers. Needs no pairing.',
    params: z.object({}),
    result: z.object({ pong: z.boolean(), serverTime: z.number(), serverId: z.string() }),
  },
  auth: {
    description: 'Pair with the code that the owner gives you, or come back with your token. Send it within 5 seconds.',
    params: z.object({
      code: z.union([z.string(), z.int()]).nullish(),
      token: z.string().nullish().describe('From an earlier `auth`. It works until the owner revokes you.'),
      agentId: z.string().max(200).nullish().describe('The name that the owner will see.'),
      events: z.boolean().default(false).describe('Whether to be sent notifications, such as `agent.inbox`.'),
      binary: z.boolean().default(false).describe('Whether replies with long texts may come as binary frames.'),
    }),
    result: z.object({ ok: z.boolean(), agentId: z.string(), serverId: z.string(), token: z.string() }),
  },
};

export const CloseCode = { shutdown: 1001, tooLarge: 1009, noAuth: 4001, revoked: 4003 } as const;
