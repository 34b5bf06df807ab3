import { z } from 'zod';
import { method, none } from './method';

export const remoteApi = {
  /** Enrols one device at any of `urls`, and replaces the invite before it. It is a secret: never log it. */
  'phone.invite': method<{ invite: string; urls: string[]; expiresAt: number }>()(none),
  'phone.withdrawInvite': method()(none),
  'devices.revoke': method()(z.object({ id: z.string() })),
};
