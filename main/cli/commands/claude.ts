import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { CLAUDE } from '../../agent/runners/claude/vendor';
import { findProgram } from '../../agent/runners/vendor';
import { checkFolder } from '../../core/workspace-choice';
import { defaultDataFolder } from '../../os/folders';
import { run as share } from './share';

interface Flags {
  cwd?: string;
  resume?: string | true;
  model?: string;
  share: boolean;
}

export async function run(more: string[], { cwd, resume, model, share: shares }: Flags): Promise<void> {
  const { PATH = '', CLAUDE_EXECUTABLE } = process.env;
  const file = await findProgram(CLAUDE, PATH.split(delimiter), CLAUDE_EXECUTABLE || undefined);
  const resuming = resume === undefined ? [] : [resume === true ? '--resume' : `--resume=${resume}`];
  const args = [...(model ? [`--model=${model}`] : []), ...more, ...resuming];
  if (shares) return share([file, ...args], { cwd });
  process.exitCode =
    spawnSync(file, args, { cwd: checkFolder(cwd ?? '.', defaultDataFolder()), stdio: 'inherit' }).status ?? 1;
}
