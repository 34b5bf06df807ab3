import { Argument, type Command } from 'commander';
import { MODES } from '../../shared/model/mode';
import { actionsOf } from './actions';

const RULE_FORMS = `
Rules:
  'Bash(npm test:*)'         commands that start with these words
  'Bash(npm test)'           exactly this command
  'Unsandboxed(git push:*)'  the same, even outside the sandbox
  'Host(example.com)'        a network host, or with *.example.com those below it
  Registries                 the usual package registries
  'Read(.env)'               a secret file
  'Write(.envrc)'            a file that other programs run
  'Tool(github/get_issue)'   a tool of an MCP server, or with github/* all of them
  'Delegate(codex)'          hand tasks to Codex, or Delegate(claude)
  'Clipboard(read)'          or Clipboard(write)`;

function addRules(rules: Command): void {
  const action = actionsOf(() => import('./commands/rules'));
  const agent = ['-a, --agent <name>', "a paired agent's rules, not those of Gangway's own agents"] as const;
  rules
    .command('list', { isDefault: true })
    .description('list saved rules and passed-through variables')
    .option('-a, --agent <name>', "only this paired agent's")
    .option('--json', 'as JSON')
    .action(action('list'));
  rules
    .command('add <rules...>')
    .description('allow something without asking')
    .option(...agent)
    .addHelpText('after', RULE_FORMS)
    .action(action('add'));
  rules
    .command('remove <number>')
    .description('remove a rule, by its number in the list')
    .option(...agent)
    .action(action('remove'));
  rules
    .command('pass <variable>')
    .description('give agents a variable that looks like a credential')
    .action(action('pass'));
  rules.command('withhold <variable>').description('stop passing it').action(action('withhold'));
}

function addAgents(agents: Command): void {
  const action = actionsOf(() => import('./commands/agents'));
  agents
    .command('list', { isDefault: true })
    .description('list paired agents')
    .option('--json', 'as JSON')
    .action(action('list'));
  agents.command('show <name>').description('say what an agent can do').action(action('show'));
  agents
    .command('mode <name>')
    .description("set an agent's mode")
    .addArgument(new Argument('<mode>').choices(MODES))
    .option('--minutes <count>', 'how long full-access lasts', '60')
    .action(action('setMode'));
  agents
    .command('workspace <name> [folder]')
    .description('give it its own workspace, or with no folder the shared one')
    .action(action('setWorkspace'));
  agents.command('add-folder <name> <folder>').description('let it use another folder').action(action('addFolder'));
  agents.command('remove-folder <name> <folder>').description('take a folder away').action(action('removeFolder'));
  agents
    .command('extend <name>')
    .description('give what it has to the connections that have paired under its name since')
    .action(action('extend'));
  agents
    .command('open <name> <port>')
    .description('print an address on this machine for a server in its sandbox')
    .action(action('open'));
  agents.command('revoke <name>').description('disconnect it for good').action(action('revoke'));
}

export function addPermissionCommands(program: Command): void {
  addAgents(program.command('agents').description('list paired agents, and change their modes and folders'));
  addRules(program.command('rules').description('list and change what agents may do without asking'));
}
