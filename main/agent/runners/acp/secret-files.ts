import { z } from 'zod';
import type { Rule } from '../../../../shared/model/rule';
import type { Plan } from '../../../core/tool';
import { reads } from '../../../core/workspace';
import { callTool, type Turn } from '../../runner';

/**
 * An agent that reads and searches without asking could see any secret file in the workspace, so starting it counts
 * as reading them all. Gives the turn with leave to read those, or rejects.
 */
export async function withSecretFilesAllowed(turn: Turn, title: string): Promise<Turn> {
  const { workspace } = turn.caller();
  const paths = await turn.services.secretFiles.below(workspace, workspace.root);
  if (paths.length === 0) return turn;
  const plan = (): Plan<void> => ({
    summary: `Start ${title}, which can read this workspace's secret files without asking`,
    effects: paths.map((path) => reads(workspace.placeOf(path))),
    run() {},
  });
  await callTool(turn, { name: 'acp.start', description: '', params: z.unknown(), result: z.unknown(), plan }, {});
  const allowed = paths.map((path): Rule => ({ kind: 'read', path }));
  return {
    ...turn,
    caller() {
      const { permissions, ...caller } = turn.caller();
      return { ...caller, permissions: { ...permissions, rules: [...permissions.rules, ...allowed] } };
    },
  };
}
