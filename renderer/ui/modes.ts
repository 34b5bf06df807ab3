import type { Mode } from '../../shared/model/mode';

export const MODE_DESCRIPTIONS: Record<Mode, string> = {
  'read-only': 'Reads the workspace. Asks before it changes a file or runs a command that could.',
  auto: 'Reads and edits the workspace. Asks before secrets, the network and commands outside a sandbox.',
  'full-access': 'Never asks. Its commands can do anything that your account can.',
};
