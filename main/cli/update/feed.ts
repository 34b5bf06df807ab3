import { createHash } from 'node:crypto';
import { parse } from 'yaml';
import { z } from 'zod';
import { failure, messageOf } from '../../../shared/rpc/errors';
import { IS_PACKAGED_APP } from '../../os/installation';

const MAX_INDEX_BYTES = 64 * 1024;
const MAX_PACKAGE_BYTES = 200 * 1024 * 1024;
const INDEX_TIMEOUT_MS = 15_000;
const PACKAGE_TIMEOUT_MS = 10 * 60_000;

const releaseSchema = z.object({
  version: z.string().regex(/^\d+\.\d+\.\d+(-[\w.-]+)?$/),
  files: z.array(z.object({ url: z.string(), sha512: z.string() })),
});

export type Release = z.infer<typeof releaseSchema>;

/** The app's names are electron-builder's. */
function indexName(): string {
  if (!IS_PACKAGED_APP) return 'latest-package.yml';
  if (process.platform === 'linux') return `latest-linux${process.arch === 'x64' ? '' : `-${process.arch}`}.yml`;
  return process.platform === 'darwin' ? 'latest-mac.yml' : 'latest.yml';
}

async function download(url: URL, maxBytes: number, signal: AbortSignal): Promise<Buffer> {
  try {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(`the answer was ${response.status}`);
    if (url.protocol === 'https:' && !response.url.startsWith('https:')) throw new Error('it redirects to plain HTTP');
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      if ((size += chunk.length) > maxBytes) throw new Error('it is too large');
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    throw failure('feed_failed', `Cannot get ${url.href}: ${messageOf((error as Error).cause ?? error)}`);
  }
}

export async function latestRelease(feed: string, signal = AbortSignal.timeout(INDEX_TIMEOUT_MS)): Promise<Release> {
  const url = new URL(indexName(), feed);
  const index = await download(url, MAX_INDEX_BYTES, signal);
  try {
    return releaseSchema.parse(parse(index.toString()));
  } catch {
    throw failure('feed_failed', `${url.href} does not describe a release.`);
  }
}

/** The release's npm package, once it has matched its checksum. */
export async function downloadPackage(feed: string, { version, files }: Release): Promise<Buffer> {
  const file = files.find(({ url }) => url.endsWith('.tgz'));
  if (!file) throw failure('feed_failed', `The feed has no package of ${version}.`);
  const bytes = await download(new URL(file.url, feed), MAX_PACKAGE_BYTES, AbortSignal.timeout(PACKAGE_TIMEOUT_MS));
  if (createHash('sha512').update(bytes).digest('base64') !== file.sha512)
    throw failure('bad_checksum', `The download of ${version} does not match its checksum. Nothing was changed.`);
  return bytes;
}
