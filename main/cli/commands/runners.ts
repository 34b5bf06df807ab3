import { makeVisible } from '../../../shared/model/text';
import { failure } from '../../../shared/rpc/errors';
import { withState } from '../find-agent';
import { print, table } from '../output';

const USAGE = 'Use "gangway runners", "gangway runners add NAME -- COMMAND" or "gangway runners remove NAME".';

/** One word is taken as the whole line if it holds options, as in "gemini --acp". */
function lineOf(words: string[]): string {
  if (words.length === 1 && / -/.test(words[0] ?? '')) return words.join('');
  return words.map((word) => (/^[^\s"']+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`)).join(' ');
}

export function run(action: string, name: string | undefined, command: string[]): Promise<void> {
  return withState(async (owner, { settings }) => {
    const agents = new Map(Object.entries(settings.acpAgents));
    if (action === 'add' && name && command.length > 0) agents.set(name.toLowerCase(), lineOf(command));
    else if (action === 'remove' && name) {
      if (!agents.delete(name.toLowerCase())) throw failure('not_found', `No agent was added as ${name}.`);
    } else if (action !== 'list') throw failure('invalid_flags', USAGE);
    if (action !== 'list') await owner.call('settings.update', { acpAgents: Object.fromEntries(agents) });
    const runners = await owner.call('conversations.runners');
    print(...table(runners.map((runner) => [runner.name, makeVisible(agents.get(runner.name) ?? runner.title)])));
  });
}
