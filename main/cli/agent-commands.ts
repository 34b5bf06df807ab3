import type { Command } from 'commander';
import { actionsOf } from './actions';
import { filled } from './flags';
import { addRunFlags, count } from './run/flags';

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function addAuth(auth: Command): void {
  const action = actionsOf(() => import('./commands/auth'));
  auth
    .command('login [provider]')
    .description('save a key, typed unseen or piped in')
    .option('-m, --model <name>', 'also make this the default model', filled)
    .action(action('login'));
  auth.command('logout [provider]').description('remove a saved key').action(action('logout'));
  auth.command('list').description('say where each key comes from').action(action('list'));
  auth.command('status').description('say whether the default model has what it needs').action(action('status'));
}

export function addMcpServerCommands(mcp: Command): void {
  const action = actionsOf(() => import('./commands/mcp-servers'));
  mcp
    .command('add [name] [command...]')
    .description("give the built-in agent an MCP server's tools; put -- before a command that has these flags too")
    .option('--url <url>', "a remote server's address", filled)
    .option('--header <"Name: value">', 'to send to it; may be repeated', repeated)
    .option('--env <NAME=value>', 'a variable for a local server; may be repeated', repeated)
    .option('--cwd <dir>', 'where a local server starts (default: your home folder)', filled)
    .allowUnknownOption()
    .action(action('add'));
  mcp
    .command('list')
    .description('list the servers that have been added')
    .option('--check', 'connect to each, and take its list of tools again')
    .option('--json', 'as JSON')
    .action(action('list'));
  mcp.command('remove <name>').description('remove one, with its saved rules').action(action('remove'));
}

export function addAgentCommands(program: Command): void {
  addRunFlags(program.command('run'))
    .description('have the built-in coding agent do a task in this folder')
    .action(actionsOf(() => import('./commands/run'))('run'));
  addAuth(program.command('auth').description('keep the keys of model providers and search services'));

  const web = actionsOf(() => import('./commands/web'));
  program
    .command('search <words...>')
    .description('search the web')
    .option('-n, --count <count>', 'how many results, up to 20', count, 8)
    .action(web('search'));
  program
    .command('fetch <url>')
    .description('print a page of the public web as Markdown')
    .option('--html', 'as it came')
    .action(web('fetch'));
}
