import { resolve } from 'node:path';
import { z } from 'zod';
import { refusal } from '../../../../shared/rpc/errors';
import type { Caller } from '../../../core/caller';
import { diffOf } from '../../../core/text/diff';
import { applyEdits, MAX_EDIT_BYTES } from '../../../core/text/edit';
import { type Place, reads, writes } from '../../../core/workspace';
import { expandHome } from '../../../os/folders';
import { withFile } from '../../../os/open-file';
import type { Action } from '../inner-calls';

export type Input = Record<string, unknown>;

interface OwnTool {
  /** The built-in agent's tool that does the same, by which a turn allows it. */
  as: string;
  /** The parameter that says what a call acts on. */
  subject: string;
  describe(input: Input, caller: Caller): Promise<Action>;
}

export const LENT_SERVER = 'gangway';
export const LENT_PREFIX = `mcp__${LENT_SERVER}__`;
/** Claude's prompts and its users' skills name its own tools. Calls to these reach the lent ones. */
export const ALIASES: Record<string, string> = { Bash: 'bash', Glob: 'glob', Grep: 'grep', WebFetch: 'webfetch' };

const PATHS = ['file_path', 'notebook_path'];
const editInput = z.object({ old_string: z.string(), new_string: z.string(), replace_all: z.boolean().optional() });

/** The diff of a change where one can be made, and otherwise the call as it was given. */
function preview(place: Place, input: Input, change: (old: Buffer | null) => Buffer): Action['preview'] {
  return async () => {
    try {
      const old = await withFile(place.path, async (file) =>
        file.stats.size > MAX_EDIT_BYTES ? undefined : file.read(),
      ).catch(() => null);
      if (old !== undefined) return { diff: await diffOf(place.shown, old, change(old)) };
    } catch {
      // Claude matches text more loosely than Gangway does, so its edit may work all the same.
    }
    return { detail: JSON.stringify(input, null, 2) };
  };
}

function fileTool(as: string, subject: string, describe: (place: Place, input: Input) => Action): OwnTool {
  return {
    as,
    subject,
    async describe(input, { workspace }) {
      const place = await workspace.locate(z.string().parse(input[subject]));
      return { ...describe(place, input), loggedParams: place.secret ? { path: place.shown } : undefined };
    },
  };
}

function harmless(as: string, subject: string, verb: string): OwnTool {
  return {
    as,
    subject,
    async describe(input) {
      // A work tree or a remote machine would be set up by Claude itself, unseen.
      if (input.isolation) throw refusal('isolation', 'Sub-agents work in the workspace. Leave out "isolation".');
      return { summary: `${verb} ${String(input[subject])}`, effects: [] };
    },
  };
}

/** The only tools of its own that Claude is started with. A sub-agent's calls are asked about one by one too. */
export const OWN_TOOLS: Record<string, OwnTool> = {
  Read: fileTool('read', 'file_path', (place) => ({ summary: `Read ${place.shown}`, effects: [reads(place)] })),
  Write: fileTool('write', 'file_path', (place, input) => ({
    summary: `Write ${place.shown}`,
    effects: [writes(place)],
    preview: preview(place, input, () => Buffer.from(z.string().parse(input.content))),
  })),
  Edit: fileTool('edit', 'file_path', (place, input) => ({
    summary: `Edit ${place.shown}`,
    effects: [reads(place), writes(place)],
    preview: preview(place, input, (old) => {
      const { old_string: oldText, new_string: newText, replace_all: replaceAll } = editInput.parse(input);
      return old && oldText ? applyEdits(old, [{ oldText, newText, replaceAll }]).bytes : Buffer.from(newText);
    }),
  })),
  NotebookEdit: fileTool('edit', 'notebook_path', (place, input) => ({
    summary: `Edit ${place.shown}`,
    effects: [reads(place), writes(place)],
    preview: () => ({ detail: JSON.stringify(input, null, 2) }),
  })),
  Agent: harmless('task', 'description', 'Start a sub-agent:'),
  Skill: harmless('skill', 'skill', 'Load the skill'),
};

export function isLent(name: string): boolean {
  return name.startsWith(LENT_PREFIX) || Object.hasOwn(ALIASES, name);
}

/** Spells each path so that Claude, which trims and expands them its own way, opens the file that was judged. */
export function withPlainPaths(input: Input, cwd: string): Input {
  const plain = { ...input };
  for (const name of PATHS) {
    const path = input[name];
    if (typeof path === 'string') plain[name] = resolve(cwd, expandHome(path.trim())).trim();
  }
  return plain;
}

export function titleOf(name: string, input: Input, { workspace }: Caller): string {
  const subject = OWN_TOOLS[name]?.subject ?? '';
  const value = withPlainPaths(input, workspace.cwd)[subject];
  if (typeof value !== 'string') return '';
  return PATHS.includes(subject) ? workspace.placeOf(value).shown : value;
}

export async function describeCall(name: string, input: Input, caller: Caller): Promise<Action> {
  const own = OWN_TOOLS[name];
  if (own) return own.describe(input, caller);
  const effects = [{ kind: 'unknown' as const, name }];
  return { summary: `Use ${name}`, effects, preview: () => ({ detail: JSON.stringify(input, null, 2) }) };
}
