import { failure } from '../../../shared/rpc/errors';
import type { Handlers } from '../context';
import { INVITE_LIFE_MS } from '../phone/invites';

export const remoteHandlers = {
  async 'phone.invite'(_, { remote, devices, events }) {
    await remote.follow();
    const { urls, error } = events.state.phone;
    const off = 'Phone access is off. Turn it on in Settings, or start Gangway with --phone.';
    if (urls.length === 0) throw failure('phone_off', error ?? off);
    return { invite: devices.invites.issue(), urls, expiresAt: Date.now() + INVITE_LIFE_MS };
  },
  'phone.withdrawInvite': (_, { devices }) => devices.invites.withdraw(),
  'devices.revoke': ({ id }, { devices }) => devices.revoke(id),
} satisfies Partial<Handlers>;
