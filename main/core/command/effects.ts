import type { CommandEffect, Effect } from '../../../shared/model/effect';
import { SHELL_IS_BASH } from '../../os/shell';
import type { Environment } from '../../os/spawner/protocol';
import type { Overlay } from '../caller';
import { isSecretFile } from '../file-kinds';
import { inspects, type Place, type Workspace } from '../workspace';
import { namesDataFolder } from './data-folder';
import { unprovenCommands } from './read-only';
import { parsePlainScript, type SimpleCommand } from './script';
import { hidesWhatItRuns } from './wrappers';

export interface CommandRequest {
  text: string;
  cwd: Place;
  /** The variables that the agent set. */
  overlay: Overlay;
  /** The whole environment that it would run in. */
  env: Environment;
  stdin?: string;
  workspace: Workspace;
  /** Its words do not tell what it will do, so it is not read-only and no prefix rule covers it. */
  unanalysed?: boolean;
}

type Analysis = Pick<CommandEffect, 'parts' | 'readOnly'>;

const UNKNOWN: Analysis = { parts: null, readOnly: false };

/** Null if no prefix rule may cover the command. */
function partOf({ program, args, inputs }: SimpleCommand): string[] | null {
  const words = [program, ...args.map(({ text }) => text)];
  const unclear = args.some(({ text, glob }) => glob || isSecretFile(`/${text.slice(text.indexOf('=') + 1)}`));
  return unclear || inputs.length > 0 || hidesWhatItRuns(words) ? null : words;
}

async function analyse({ text, cwd, overlay, env, stdin, workspace }: CommandRequest): Promise<Analysis> {
  if (!SHELL_IS_BASH || cwd.area !== 'workspace' || Object.keys(overlay).length > 0) return UNKNOWN;
  const script = await parsePlainScript(text);
  if (!script) return UNKNOWN;
  const parts = (await unprovenCommands(script, cwd.path, env, workspace)).map(partOf);
  if (parts.length === 0) return { parts: [], readOnly: true };
  return stdin === undefined && parts.every((part) => part !== null) ? { parts, readOnly: false } : UNKNOWN;
}

/** What running a command line would touch. It looks at names and links on disk, never at a file's contents. */
export async function commandEffects(request: CommandRequest): Promise<Effect[]> {
  const { text, cwd, overlay, stdin, workspace } = request;
  const command: CommandEffect = {
    kind: 'command',
    text,
    cwd: cwd.path,
    env: overlay,
    stdin,
    ...(request.unanalysed ? UNKNOWN : await analyse(request)),
  };
  const effects = [inspects(cwd), command];
  if (await namesDataFolder(text, cwd.path, workspace)) effects.push(inspects(workspace.placeOf(workspace.dataFolder)));
  return effects;
}
