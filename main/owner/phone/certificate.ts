import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { createSecureContext } from 'node:tls';
import type { Settings } from '../../../shared/model/settings';
import { failure, messageOf } from '../../../shared/rpc/errors';
import { textOf } from '../../core/text/encoding';
import { toRpcError } from '../../os/errno';
import { expandHome } from '../../os/folders';

export interface Certificate {
  cert: string;
  key: string;
  fingerprint: string;
  /** The names that a browser will accept it for. A generated one has none, since no browser knows its signer. */
  names: string[];
}

function hasExpired({ validTo }: X509Certificate): boolean {
  return Date.parse(validTo) < Date.now();
}

async function readPem(named: string, label: 'CERTIFICATE' | 'PRIVATE KEY'): Promise<string> {
  const path = expandHome(named);
  if (!isAbsolute(path)) throw failure('bad_certificate', `Give the full path of ${named}.`);
  const text = await readFile(path).then(textOf, (error: unknown) => Promise.reject(toRpcError(error, path)));
  if (!text.includes(`${label}-----`))
    throw failure('bad_certificate', `${path} holds no ${label.toLowerCase()} in PEM form.`);
  if (/ENCRYPTED/.test(text))
    throw failure('bad_certificate', `${path} is locked with a passphrase. Give a key without one.`);
  return text;
}

/** Throws unless the files hold a certificate in date and its key. */
export async function suppliedCertificate(files: NonNullable<Settings['phoneCertificate']>): Promise<Certificate> {
  const cert = await readPem(files.cert, 'CERTIFICATE');
  const key = await readPem(files.key, 'PRIVATE KEY');
  let parsed: X509Certificate;
  try {
    parsed = new X509Certificate(cert);
    if (!parsed.checkPrivateKey(createPrivateKey(key))) throw new Error(`${files.key} is not its key`);
    createSecureContext({ cert, key });
  } catch (error) {
    throw failure('bad_certificate', `${files.cert} cannot be used: ${messageOf(error)}.`);
  }
  if (hasExpired(parsed)) throw failure('bad_certificate', `${files.cert} expired on ${parsed.validTo}. Renew it.`);
  const listed = parsed.subjectAltName?.matchAll(/(?:^|, )(?:DNS|IP Address):([\w.-]+)(?=,|$)/g) ?? [];
  return { cert, key, fingerprint: parsed.fingerprint256, names: [...listed].map(([, name = '']) => name) };
}

/** Made once and kept, so that its fingerprint stays the one that the owner has checked. */
export async function generatedCertificate(dataFolder: string): Promise<Certificate> {
  const path = join(dataFolder, 'phone.pem');
  const load = async (): Promise<Certificate> => ({
    ...(await suppliedCertificate({ cert: path, key: path })),
    names: [],
  });
  try {
    return await load();
  } catch {
    const { selfSigned } = await import('./self-signed');
    await writeFile(`${path}.new`, await selfSigned(), { mode: 0o600, flush: true });
    await rename(`${path}.new`, path);
    return load();
  }
}
