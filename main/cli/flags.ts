import { Command, InvalidArgumentError, Option } from 'commander';
import { type Mode, MODES } from '../../shared/model/mode';
import { MIN_CODE_LENGTH } from '../../shared/model/server';
import type { HostOptions } from '../host';
import { addRemoteFlags, type RemoteFlags, remoteOptionsFrom } from './remote-flags';

/** The flags of `gangway start`, which the terminal interface and the tray app take too. */
export interface StartFlags extends RemoteFlags {
  port?: number;
  host?: string;
  lan?: true;
  cwd?: string;
  code?: string;
  mode?: Mode;
  allowShell?: true;
  shell: boolean;
  allowWrite?: true;
  write: boolean;
  allowOrigin?: string[];
  sandbox?: 'on' | 'off';
  panelPort?: number;
  qr?: true;
  quiet?: true;
}

export function parsePort(text: string): number {
  if (!/^\d+$/.test(text.trim()) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a whole number from 0 to 65535.');
  return Number(text);
}

/** An unset shell variable must not turn into "every interface" or "the current folder". */
export function filled(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It is empty.');
  return text;
}

function code(text: string): string {
  if (text.trim().length < MIN_CODE_LENGTH)
    throw new InvalidArgumentError(`A code has at least ${MIN_CODE_LENGTH} characters.`);
  return text.trim();
}

export function mode(text: string): Mode {
  const found = MODES.find((name) => name === text.trim().toLowerCase().replace(/[ _]/, '-'));
  if (!found) throw new InvalidArgumentError(`The modes are ${MODES.join(', ')}.`);
  return found;
}

function origins(text: string, earlier: string[] = []): string[] {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text) || text.includes('*'))
    throw new InvalidArgumentError('Name one site exactly, such as https://example.com or http://localhost:3000.');
  return [...earlier, new URL(text).origin];
}

export function addPermissionFlags(command: Command): Command {
  return command
    .option('--mode <mode>', `${MODES.join(', ')} (default: auto, or the saved one)`, mode)
    .addOption(new Option('--allow-shell', 'run commands without asking').conflicts('shell'))
    .option('--no-shell', 'refuse every command')
    .addOption(new Option('--allow-write', 'allow changes to files, whatever was saved').conflicts('write'))
    .option('--no-write', 'refuse every change to files')
    .addOption(new Option('--sandbox <state>', 'off makes commands ask instead (default: on)').choices(['on', 'off']));
}

export function addStartFlags(command: Command): Command {
  command
    .option('-p, --port <port>', 'port for agents; 0 takes any free one (default: 7777, or the saved one)', parsePort)
    .option('-H, --host <host>', 'address to bind (default: 127.0.0.1)', filled)
    .option('--lan', 'let agents on other machines connect')
    .option('--cwd <dir>', 'the folder that agents work in (default: this one)', filled)
    .option('--code <code>', 'a pairing code that lasts for this run (default: random)', code);
  addPermissionFlags(command)
    .option('--allow-origin <origin>', 'let pages from this site connect as agents (repeatable)', origins)
    .option('--panel-port <port>', 'loopback port of the web panel (default: any free one)', parsePort)
    .option('--qr', 'show the address and code as a QR code')
    .option('--quiet', 'print only the address, the code and what needs you');
  return addRemoteFlags(command, parsePort);
}

/** For the tray app. Throws, with a message for the user, on anything that is not one of these flags. */
export function parseStartFlags(args: string[]): StartFlags {
  return addStartFlags(new Command())
    .helpOption(false)
    .exitOverride()
    .configureOutput({ outputError() {} })
    .parse(args, { from: 'user' })
    .opts<StartFlags>();
}

export function hostOptionsFrom(flags: StartFlags): HostOptions {
  const { port, host, lan, cwd, code, mode, panelPort } = flags;
  return {
    port,
    host,
    lan,
    cwd,
    code,
    mode,
    panelPort,
    shell: flags.shell && flags.allowShell,
    write: flags.write && flags.allowWrite,
    sandbox: flags.sandbox !== 'off',
    allowOrigins: flags.allowOrigin,
    ...remoteOptionsFrom(flags),
  };
}
