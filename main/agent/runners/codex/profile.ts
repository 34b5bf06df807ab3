import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { failure } from '../../../../shared/rpc/errors';
import { textOf } from '../../../core/text/encoding';
import { toRpcError } from '../../../os/errno';
import { expandHome } from '../../../os/folders';
import type { Environment } from '../../../os/spawner/protocol';

// The rest could switch back on what confines it.
const CHOOSES_MODEL = /^(model(_.+)?|service_tier|personality|openai_base_url)$/;

/** The app server takes no `--profile`, so a profile's choice of model is given to the thread instead. */
export async function readProfile(name: string | undefined, env: Environment): Promise<Record<string, unknown>> {
  if (!name) return {};
  const path = join(env.CODEX_HOME || expandHome('~/.codex'), `${name}.config.toml`);
  const bytes = await readFile(path).catch((error: unknown) => Promise.reject(toRpcError(error, path)));
  try {
    return Object.fromEntries(Object.entries(parse(textOf(bytes))).filter(([key]) => CHOOSES_MODEL.test(key)));
  } catch {
    // The parser's own message would quote the file.
    throw failure('bad_profile', `Codex's profile ${path} is not valid TOML.`);
  }
}
