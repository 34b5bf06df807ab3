import type { AsyncEntry } from '@napi-rs/keyring';

export interface KeyRing {
  get(account: string): Promise<string | null>;
  /** Rejects where there is no key ring, or it is locked. */
  set(account: string, secret: string): Promise<void>;
  remove(account: string): Promise<unknown>;
}

async function entry(account: string): Promise<AsyncEntry> {
  const { AsyncEntry } = await import('@napi-rs/keyring');
  // Left to choose, the library falls back to the kernel's ring, which a reboot empties.
  return new AsyncEntry('Gangway', account, { linux: { store: 'secret-service' } });
}

/** The macOS Keychain, the Windows Credential Manager or the Secret Service, unless the owner has turned it down. */
export function systemKeyRing(): KeyRing | null {
  if (process.env.GANGWAY_KEY_RING === 'off') return null;
  return {
    get: async (account) => (await entry(account)).getPassword(),
    set: async (account, secret) => (await entry(account)).setPassword(secret),
    remove: async (account) => (await entry(account)).deletePassword(),
  };
}
