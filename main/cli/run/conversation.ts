import { BUILTIN_RUNNER, type Conversation } from '../../../shared/model/conversation';
import { oneLine } from '../../../shared/model/text';
import type { OwnerClient } from '../../../shared/owner/client';
import type { OwnerState } from '../../../shared/owner/state';
import { failure } from '../../../shared/rpc/errors';
import { checkFolder, isTooBroad } from '../../core/workspace-choice';
import { defaultDataFolder } from '../../os/folders';
import type { RunFlags } from './flags';
import { note } from './text-formats';

function workspaceFor({ cwd, jsonStandard }: RunFlags, state: OwnerState): string {
  const dataFolder = defaultDataFolder();
  if (cwd !== undefined || !isTooBroad(process.cwd(), dataFolder)) return checkFolder(cwd ?? '.', dataFolder);
  if (!jsonStandard) note(`Working in ${state.workspace}. To hand over this whole folder, pass --cwd .`, 'yellow');
  return state.workspace;
}

function named(id: string, workspace: string, { conversations }: OwnerState): Conversation {
  const found = Object.values(conversations).find((conversation) => conversation.id === id.trim());
  if (!found) throw failure('not_found', `There is no conversation "${oneLine(id, 100)}".`);
  if (found.workspace !== workspace)
    throw failure('other_folder', `That conversation belongs to ${found.workspace}. Resume it from there.`);
  return found;
}

function latest(workspace: string, { conversations, threads }: OwnerState): Conversation {
  const lastAt = ({ id }: Conversation): number => threads[id]?.lastAt ?? 0;
  const [found] = Object.values(conversations)
    .filter((conversation) => conversation.workspace === workspace && conversation.origin !== 'office')
    .sort((a, b) => lastAt(b) - lastAt(a));
  if (!found) throw failure('not_found', `There is no conversation in ${workspace} to continue.`);
  return found;
}

/** The conversation that the flags name, a fork of it, or a new one. Its `model` is the one that it will use, if known. */
export async function openConversation(owner: OwnerClient, flags: RunFlags): Promise<Conversation> {
  const state = await owner.call('host.state');
  const workspace = workspaceFor(flags, state);
  const earlier =
    flags.resume === undefined ? flags.continue && latest(workspace, state) : named(flags.resume, workspace, state);
  if (earlier?.turn) throw failure('busy', `Conversation ${earlier.id} is in the middle of a turn. Wait for its end.`);

  const runner = flags.runner?.trim().toLowerCase();
  const isBuiltin = (runner ?? earlier?.runner ?? BUILTIN_RUNNER) === BUILTIN_RUNNER;
  const { baseUrl } = flags;
  const usual = earlier?.model ?? (isBuiltin ? state.settings.model : null);
  // An address belongs to one provider, so it must not follow the default model to another.
  const choices = { runner, baseUrl, model: flags.model ?? (baseUrl && usual) };

  let opened: Conversation;
  if (earlier) {
    const forks = flags.jsonStandard && flags.fork;
    const { id } = forks ? await owner.call('conversations.fork', { id: earlier.id, origin: 'cli' }) : earlier;
    opened = await owner.call('conversations.update', { id, ...choices });
  } else {
    opened = await owner.call('conversations.create', { workspace, origin: 'cli', ...choices });
  }
  return { ...opened, model: opened.model ?? usual };
}
