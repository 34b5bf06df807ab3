import type { Vendor } from '../vendor';

export const CLAUDE: Vendor = {
  title: 'Claude Code',
  command: 'claude',
  variable: 'CLAUDE_EXECUTABLE',
  oldest: '2.1.358',
  owns: (name, env) =>
    /^(ANTHROPIC|CLAUDE)_/.test(name) ||
    (!!env.CLAUDE_CODE_USE_BEDROCK && name.startsWith('AWS_')) ||
    (!!env.CLAUDE_CODE_USE_VERTEX && name.startsWith('GOOGLE_')),
  advice: {
    install: 'Install it from https://claude.com/claude-code, or set CLAUDE_EXECUTABLE to its path.',
    logIn: 'Run "claude auth login" in a terminal, then try again.',
    update: 'Run "claude update", and update Gangway if that does not help.',
  },
};
