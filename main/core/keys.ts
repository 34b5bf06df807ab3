import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { keyIn, type KeyStatus, KEY_IDS, type KeyId, KEY_ISSUERS } from '../../shared/model/provider';
import { failure, messageOf } from '../../shared/rpc/errors';
import type { Environments } from './environment';
import type { Secrets } from './secrets';
import { isMissing } from '../os/errno';
import type { KeyRing } from '../os/key-ring';

/** Null says that the key is in the key ring, which is then opened only for providers that have one there. */
const keyFile = z.partialRecord(z.enum(KEY_IDS), z.string().nullable());
type Stored = z.output<typeof keyFile>;

/** The keys of model providers and search services. No owner method gives one back. */
export class Keys {
  private readonly path: string;

  constructor(
    private readonly dataFolder: string,
    private readonly ring: KeyRing | null,
    private readonly environments: Pick<Environments, 'forOwner'>,
    private readonly secrets: Secrets,
  ) {
    this.path = join(dataFolder, 'keys.json');
    try {
      // Masked from the start, since a command with Full access could print the file.
      for (const [provider, key] of Object.entries(this.read())) if (key) this.hide(provider, key);
    } catch {
      // Whoever first needs a key is told what is wrong with the file.
    }
  }

  /** The login shell comes last, because asking it is slow. */
  async find(provider: KeyId): Promise<string | undefined> {
    const key =
      keyIn(process.env, provider)?.key ??
      (await this.stored(provider)) ??
      (provider === 'local' ? undefined : keyIn(await this.environments.forOwner(), provider)?.key);
    if (key) this.hide(provider, key);
    return key;
  }

  async statuses(): Promise<KeyStatus[]> {
    const file = this.read();
    const login = await this.environments.forOwner();
    return KEY_IDS.map((provider) => {
      const stored = file[provider] !== undefined;
      const kept = stored ? (file[provider] === null ? 'key ring' : 'file') : undefined;
      const source = keyIn(process.env, provider)?.source ?? kept ?? keyIn(login, provider)?.source ?? null;
      return { provider, source, stored };
    });
  }

  /** Says where it was put. */
  async save(provider: KeyId, key: string): Promise<string> {
    this.hide(provider, key);
    const inRing = await this.ring?.set(this.account(provider), key).then(
      () => true,
      () => false,
    );
    this.write({ ...this.read(), [provider]: inRing ? null : key });
    return inRing ? "the system's key ring" : `${this.path}, which only you can read`;
  }

  async remove(provider: KeyId): Promise<void> {
    const stored = this.read()[provider];
    if (stored === undefined) throw failure('not_found', `No key is stored for ${KEY_ISSUERS[provider].title}.`);
    if (stored === null) await this.ring?.remove(this.account(provider));
    this.write({ ...this.read(), [provider]: undefined });
  }

  /** Local servers are given keys such as "ollama", which masking would cut out of ordinary text. */
  hide(provider: string, key: string): void {
    this.secrets.learn({ [`${provider.toUpperCase()}_API_KEY`]: key });
  }

  private async stored(provider: KeyId): Promise<string | undefined> {
    const key = this.read()[provider];
    if (key !== null) return key;
    try {
      return (await this.ring?.get(this.account(provider))) ?? undefined;
    } catch (error) {
      const advice = `Unlock it, or set ${KEY_ISSUERS[provider].variables[0]}.`;
      throw failure('key_ring', `The key ring would not give the key (${messageOf(error)}). ${advice}`);
    }
  }

  private account(provider: KeyId): string {
    return `${provider} ${this.dataFolder}`;
  }

  private read(): Stored {
    try {
      return keyFile.parse(JSON.parse(new TextDecoder().decode(readFileSync(this.path))));
    } catch (error) {
      if (isMissing(error)) return {};
      // The parser's own message would quote the file.
      throw failure('keys_damaged', `${this.path} cannot be read. Fix it, or remove it and save your keys again.`);
    }
  }

  private write(keys: Stored): void {
    writeFileSync(`${this.path}.new`, `${JSON.stringify(keys, null, 2)}\n`, { mode: 0o600, flush: true });
    renameSync(`${this.path}.new`, this.path);
  }
}
