import type { Vendor } from '../vendor';

export const CODEX: Vendor = {
  title: 'Codex',
  command: 'codex',
  variable: 'CODEX_EXECUTABLE',
  oldest: '0.177.4',
  owns: (name) => /^(OPENAI|AZURE_OPENAI|CODEX)_/.test(name),
  advice: {
    install: 'Install it with "npm install -g @openai/codex", or set CODEX_EXECUTABLE to its path.',
    logIn: 'Run "codex login" in a terminal, then try again.',
    update: 'Update Codex, and Gangway too if that does not help.',
  },
};
