import { text } from 'node:stream/consumers';
import {
  keyIn,
  type KeyStatus,
  parseModel,
  parseProvider,
  KEY_IDS,
  type KeyId,
  KEY_ISSUERS,
  PROVIDERS,
} from '../../../shared/model/provider';
import type { OwnerClient } from '../../../shared/owner/client';
import { failure } from '../../../shared/rpc/errors';
import { ask } from '../ask';
import { withOwner } from '../attach';
import { print, table } from '../output';

async function providerFrom(named: string | undefined): Promise<KeyId> {
  const choices = KEY_IDS.join(', ');
  if (named === undefined && !process.stdin.isTTY) throw failure('no_provider', `Name a provider: ${choices}.`);
  return parseProvider(named ?? (await ask(`Provider (${choices}): `)), KEY_IDS);
}

/** As `gangway run` in this shell would find them. */
async function statuses(owner: OwnerClient): Promise<KeyStatus[]> {
  const known = await owner.call('keys.list');
  return known.map((key) => ({ ...key, source: keyIn(process.env, key.provider)?.source ?? key.source }));
}

export async function login(named: string | undefined, flags: { model?: string }): Promise<void> {
  const provider = await providerFrom(named);
  const { title } = KEY_ISSUERS[provider];
  const given = process.stdin.isTTY ? await ask(`API key for ${title} (not shown): `, true) : await text(process.stdin);
  await withOwner(async (owner) => {
    const model = flags.model && `${provider}/${flags.model.trim().replace(`${provider}/`, '')}`;
    const { savedIn, newDefault } = await owner.call('keys.save', { provider, key: given, model });
    print(`Saved the key for ${title} in ${savedIn}.`);
    const variable = keyIn(process.env, provider)?.source;
    if (variable) print(`${variable} is set in this shell, and goes before it.`);
    if (newDefault) print(`The default model is now ${newDefault}.`);
  });
}

export async function logout(named: string | undefined): Promise<void> {
  const provider = await providerFrom(named);
  await withOwner(async (owner) => {
    await owner.call('keys.remove', { provider });
    print(`Removed the key for ${KEY_ISSUERS[provider].title}.`);
    const source = (await statuses(owner)).find((key) => key.provider === provider)?.source;
    if (source) print(`${source} still gives one.`);
  });
}

export function list(): Promise<void> {
  return withOwner(async (owner) => {
    print(...table((await statuses(owner)).map(({ provider, source }) => [provider, source ?? 'no key'])));
  });
}

/** Fails unless `gangway run` has a model and what it needs. The provider is not asked whether the key is good. */
export function status(): Promise<void> {
  return withOwner(async (owner) => {
    const { model, baseUrls } = (await owner.call('host.state')).settings;
    if (!model) throw failure('no_model', 'No model is set. Run "gangway auth login", or choose one under Settings.');
    const { provider } = parseModel(model);
    const source = (await statuses(owner)).find((key) => key.provider === provider)?.source;
    const isMissing = !source && provider !== 'local';
    print(
      ...table([
        ['Model', model],
        ['Address', baseUrls[provider] ?? PROVIDERS[provider].baseUrl],
        ['Key', source ?? (isMissing ? `none: run "gangway auth login ${provider}"` : 'none')],
      ]),
    );
    if (isMissing) process.exitCode = 1;
  });
}
