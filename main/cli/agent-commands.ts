import type { Command } from 'commander';
import { filled } from './flags';
import { addRunFlags } from './run/flags';

const auth = (): Promise<typeof import('./commands/auth')> => import('./commands/auth');

/** The commands of the built-in agent. Each one's code is read only when it is given. */
export function addAgentCommands(program: Command): void {
  addRunFlags(program.command('run'))
    .description('have the built-in coding agent do a task in this folder')
    .action(async (words, flags) => (await import('./commands/run')).run(words, flags));

  const keys = program.command('auth').description('keep the keys of model providers');
  keys
    .command('login')
    .description('save a key, typed unseen or piped in')
    .argument('[provider]')
    .option('-m, --model <name>', 'also make this the default model', filled)
    .action(async (provider, flags) => (await auth()).login(provider, flags));
  keys
    .command('logout')
    .description('remove a saved key')
    .argument('[provider]')
    .action(async (provider) => (await auth()).logout(provider));
  keys
    .command('list')
    .description('say where the key of each provider comes from')
    .action(async () => (await auth()).list());
  keys
    .command('status')
    .description('say whether the default model has what it needs')
    .action(async () => (await auth()).status());
}
