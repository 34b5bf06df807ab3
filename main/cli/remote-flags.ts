import { readFileSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  PHONE_ROUTES,
  type PhoneRoute,
  publicUrlSchema,
  TUNNEL_PROGRAMS,
  type TunnelProgram,
} from '../../shared/model/remote';
import type { Settings } from '../../shared/model/settings';
import { failure } from '../../shared/rpc/errors';
import { textOf } from '../core/text/encoding';
import type { HostOptions } from '../host';
import { toRpcError } from '../os/errno';
import { expandHome } from '../os/folders';

export interface RemoteFlags {
  tunnel?: true | TunnelProgram;
  publicUrl?: string;
  phone?: true | PhoneRoute;
  phonePort?: number;
  phoneCert?: string;
  phoneKey?: string;
  inviteCode?: string;
  inviteCodeFile?: string;
}

const MAX_INVITE_FILE_BYTES = 1024;

function publicUrl(text: string): string {
  const { data, error } = publicUrlSchema.safeParse(text);
  if (error) throw new InvalidArgumentError(error.issues[0]?.message ?? '');
  return data;
}

const fullPath = (text: string): string => resolve(expandHome(text));

export function addRemoteFlags(command: Command, port: (text: string) => number): Command {
  return command
    .addOption(new Option('--tunnel [program]', 'let in agents from the internet').choices(TUNNEL_PROGRAMS))
    .option('--public-url <url>', 'the address of a tunnel that you run yourself', publicUrl)
    .addOption(new Option('--phone [route]', 'serve the panel to enrolled devices over TLS').choices(PHONE_ROUTES))
    .option('--phone-port <port>', 'its port on your network (default: 7778, or the saved one)', port)
    .option('--phone-cert <file>', 'its certificate (default: a generated one)', fullPath)
    .option('--phone-key <file>', "that certificate's private key", fullPath)
    .addOption(
      new Option('--invite-code <code>', 'a code that enrols devices for this run').conflicts('inviteCodeFile'),
    )
    .option('--invite-code-file <file>', 'read that code from a private file', fullPath);
}

function readInvite(named: string): NonNullable<HostOptions['invite']> {
  try {
    const file = realpathSync(named);
    const { mode, size } = statSync(file);
    if (process.platform !== 'win32' && mode & 0o044)
      throw failure('bad_invite', `Other accounts can read ${named}. Run: chmod 600 ${named}`);
    const code = size > MAX_INVITE_FILE_BYTES ? null : textOf(readFileSync(file)).trim();
    if (code === null || code.includes('\n'))
      throw failure('bad_invite', `${named} must hold one short line: the code.`);
    return { code, file };
  } catch (error) {
    throw toRpcError(error, named);
  }
}

export function remoteOptionsFrom(flags: RemoteFlags): Pick<HostOptions, 'settings' | 'invite'> {
  const { tunnel, phone, phonePort, phoneCert: cert, phoneKey: key, inviteCode, inviteCodeFile } = flags;
  if (key && !cert) throw failure('bad_flags', '--phone-key needs --phone-cert.');
  const typed = inviteCode === undefined ? undefined : { code: inviteCode };
  const invite = inviteCodeFile ? readInvite(inviteCodeFile) : typed;
  const settings: Partial<Settings> = {
    tunnel: tunnel || phone === 'tunnel' ? true : undefined,
    tunnelProgram: tunnel === true ? undefined : tunnel,
    publicUrl: flags.publicUrl,
    phone: phone || invite ? true : undefined,
    phoneRoute: phone === true ? undefined : phone,
    phonePort,
    phoneCertificate: cert ? { cert, key: key ?? cert } : undefined,
  };
  return { settings, invite };
}
