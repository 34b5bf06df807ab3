import { z } from 'zod';
import { failure } from '../../../shared/rpc/errors';
import { type Place, reads, type Workspace, writes } from '../../core/workspace';
import { path, systemText } from '../params';
import { type AnyTool, defineTool } from '../services';
import { locate, pathspecsFor, withheldAmong } from './paths';
import { planChange, type Repository } from './repository';

const MAX_PATHS = 1000;

/** The files among these places that differ from the index. */
async function unstaged(
  { git, prefix }: Repository,
  places: Place[],
  workspace: Workspace,
): Promise<{ path: string; gone: boolean }[]> {
  const specs = await pathspecsFor(workspace, places);
  const [records, known] = await Promise.all([
    git.list(['status', '--porcelain=v1', '-z', '-uall', '--no-renames', '--ignore-submodules=dirty', '--', ...specs]),
    git.run(
      [
        'ls-files',
        '--cached',
        '--others',
        '--exclude-standard',
        '--error-unmatch',
        '--',
        ...specs.slice(0, places.length),
      ],
      { accept: [1] },
    ),
  ]);
  const unknown = places.filter(({ shown }, index) => shown !== '.' && known.stderr.includes(`'${specs[index]}'`));
  if (unknown.length > 0) {
    const names = unknown.map(({ shown }) => shown).join(', ');
    throw failure('not_found', `Nothing was staged: git ignores, or finds no file at, ${names}`);
  }
  if (records.some((record) => record.includes('\uFFFD'))) {
    throw failure(
      'bad_name',
      "Nothing was staged: a changed file's name is not UTF-8. Name the other files, or use a command.",
    );
  }
  return (
    records
      .filter((record) => record[1] !== ' ')
      // A repository inside this one is listed as a folder. "UD" is a conflict in which the file may still be there.
      .map((record) => ({
        path: record.slice(3 + prefix.length).replace(/\/$/, ''),
        gone: record[1] === 'D' && record[0] !== 'U',
      }))
  );
}

/** Without this, git would answer by printing the status of the whole repository and its submodules. */
async function checkStaged({ git, prefix }: Repository): Promise<void> {
  const differs = async (...specs: string[]): Promise<boolean> => {
    const options = [
      '--cached',
      '--quiet',
      '--no-relative',
      '--no-ext-diff',
      '--no-textconv',
      '--ignore-submodules=dirty',
    ];
    return (await git.run(['diff', ...options, '--', ...specs], { accept: [1] })).exitCode === 1;
  };
  if (prefix && (await differs(':(top)', `:(top,exclude,literal)${prefix}`))) {
    throw failure(
      'staged_outside',
      'Changes outside the workspace are staged too. The owner must commit or unstage those first.',
    );
  }
  if (await differs()) return;
  const merge = await git.run(['rev-parse', '--verify', '--quiet', 'MERGE_HEAD'], { accept: [1] });
  if (merge.exitCode !== 0) throw failure('nothing_to_commit', 'Nothing is staged. Stage changes with git.add first.');
}

export const writeTools: AnyTool[] = [
  defineTool({
    name: 'git.add',
    description: 'Stage new, changed and deleted files. Secret files are left out, unless `paths` names them.',
    params: z.object({
      paths: z
        .union([path.min(1), z.array(path.min(1)).min(1).max(MAX_PATHS)])
        .nullish()
        .describe('Files, folders or patterns. The whole workspace by default.'),
    }),
    result: z.object({
      added: z.array(z.string()).describe('The paths as they were given.'),
      output: z.string(),
      withheld: z.array(z.string()).describe('Secret files that were not staged.'),
    }),
    async plan({ paths }, caller, services) {
      const { workspace } = caller;
      const added = [paths ?? '.'].flat();
      const places = await Promise.all(added.map((named) => locate(workspace, 'paths', named)));
      // Staging copies a secret into the repository, where any command can read it.
      const secrets = places.filter(({ secret }) => secret);
      const change = await planChange('add', caller, services, { secret: secrets.length > 0 });
      return {
        summary: `Stage ${places.map(({ shown }) => shown).join(', ')}`,
        effects: [
          ...places.map((place) => writes({ ...place, runsLater: false }, 'stage')),
          ...secrets.map(reads),
          ...change.effects,
        ],
        async run() {
          const repository = await change.open();
          const files = await unstaged(repository, places, workspace);
          const present = files.filter(({ gone }) => !gone).map((file) => file.path);
          const withheld = new Set(withheldAmong(present, secrets, workspace));
          // `git add` would run `git status` in each submodule, under the submodule's own config.
          const update = async (names: string[], ...options: string[]): Promise<string> => {
            if (names.length === 0) return '';
            const stdin = `${names.join('\0')}\0`;
            return (await repository.writer.run(['update-index', ...options, '-z', '--stdin'], { stdin })).stderr;
          };
          const removing = await update(
            files.filter(({ gone }) => gone).map((file) => file.path),
            '--force-remove',
          );
          const adding = await update(
            present.filter((name) => !withheld.has(name)),
            '--add',
            '--remove',
            '--replace',
          );
          return { added, output: removing + adding, withheld: [...withheld] };
        },
      };
    },
  }),

  defineTool({
    name: 'git.commit',
    description: "Commit what is staged. The repository's hooks run, and count as a command.",
    params: z.object({ message: systemText(100_000).refine((text) => text.trim() !== '', 'must not be empty') }),
    result: z.object({ committed: z.boolean(), output: z.string() }),
    async plan({ message }, caller, services) {
      const { workspace } = caller;
      const change = await planChange('commit', caller, services);
      return {
        summary: `Commit "${message.trim().split('\n', 1)[0]?.trimEnd()}"`,
        effects: [writes(workspace.placeOf(workspace.root), 'commit'), ...change.effects],
        preview: () => ({ detail: message }),
        async run() {
          const repository = await change.open();
          await checkStaged(repository);
          const { stdout, stderr } = await repository.writer.run(['commit', '--file=-'], { stdin: message });
          return { committed: true, output: stdout + stderr };
        },
        record: ({ output }) => ({ output: output.slice(0, 4000) }),
      };
    },
  }),
];
