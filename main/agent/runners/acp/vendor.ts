import { mkdir, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { writeAtomically } from '../../../os/change-files';
import type { Turn } from '../../runner';
import type { Launch } from '../program';
import { findInstallation, type Vendor } from '../vendor';

/** Prefixes of a program's own variables, besides its name. */
const OWN_VARIABLES = new Map([
  ['gemini', ['GOOGLE_']],
  ['copilot', ['GH_TOKEN', 'GITHUB_TOKEN']],
]);

/** Gemini asks about every tool but those that show only names, whatever its user has allowed in the past. */
const GEMINI_POLICY = `[[rule]]
toolName = "*"
decision = "ask_user"
priority = 998

[[rule]]
toolName = ["glob", "list_directory", "update_topic", "write_todos", "complete_task"]
decision = "allow"
priority = 999

# Unless the rule has a pattern, Gemini runs commands that it deems safe, such as cat and grep, unasked.
[[rule]]
toolName = "run_shell_command"
argsPattern = "."
decision = "ask_user"
priority = 999

# A sub-agent's calls are not reported.
[[rule]]
toolName = "invoke_agent"
decision = "deny"
priority = 999
`;

const GEMINI_SYSTEM_POLICIES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli/policies',
  win32: 'C:\\ProgramData\\gemini-cli\\policies',
};

function programOf(command: string): string {
  return basename(command)
    .toLowerCase()
    .replace(/\.\w+$/, '');
}

/** By the program or what it launches. In `other --model gemini` it is neither. */
function isGemini(words: string[]): boolean {
  const options = words.findIndex((word) => word.startsWith('-') && !['-y', '--yes'].includes(word));
  return words.slice(0, options < 0 ? undefined : options).some((word) => /^gemini(-cli)?(@|$)/.test(programOf(word)));
}

/** Only Gemini can be made to ask first, and it ignores Gangway's policy where an administrator has installed any. */
export async function asksFirst(
  words: string[],
  systemPolicies = GEMINI_SYSTEM_POLICIES[process.platform] ?? '/etc/gemini-cli/policies',
): Promise<boolean> {
  return isGemini(words) && !(await readdir(systemPolicies).catch(() => [])).some((name) => name.endsWith('.toml'));
}

export function vendorFor(title: string, command: string): Vendor {
  const program = programOf(command);
  const prefixes = [program, title].map((name) => `${name.toUpperCase().replaceAll('-', '_')}_`);
  // A launcher's own variables, such as NPM_TOKEN, are not the agent's.
  const own = prefixes.filter((prefix) => !/^(NPM|NODE|BUN|UV)_/.test(prefix));
  own.push(...(OWN_VARIABLES.get(program) ?? OWN_VARIABLES.get(title.toLowerCase()) ?? []));
  return {
    title,
    command,
    owns: (name) => own.some((prefix) => name.startsWith(prefix)),
    advice: {
      install: 'Install it, or correct its command under Settings.',
      logIn: `Start ${program} in a terminal and log in, then try again.`,
      update: 'Check that its command starts it in ACP mode, and update it.',
    },
  };
}

/** The protocol cannot say "ask about everything and trust no repository", so known agents are told their own way. */
export async function launchFor(turn: Turn, vendor: Vendor, args: string[]): Promise<Launch> {
  const { file, env } = await findInstallation(turn, vendor);
  // A session names its own folder. In the workspace, `npx` or `python -m` would start what the repository holds.
  const cwd = join(turn.caller().workspace.dataFolder, 'runners');
  await mkdir(cwd, { recursive: true });
  const launch = { file, args, cwd, env: { ...env, GEMINI_CLI_TRUST_WORKSPACE: 'false', COPILOT_ALLOW_ALL: 'false' } };
  if (!isGemini([vendor.command, ...args])) return launch;
  const policy = join(cwd, 'gemini.toml');
  await writeAtomically(policy, Buffer.from(GEMINI_POLICY));
  return { ...launch, args: [...args, `--admin-policy=${policy}`] };
}
