import type { Command } from 'commander';
import type { Settings } from '../../../shared/model/settings';
import type { OwnerState } from '../../../shared/owner/state';
import { failure } from '../../../shared/rpc/errors';
import { isTooBroad } from '../../core/workspace-choice';
import { defaultDataFolder } from '../../os/folders';
import { attachOrStart, ENDING_SIGNALS } from '../attach';
import { hostOptionsFrom, type StartFlags } from '../flags';
import { print } from '../output';
import { follow } from '../tui/follow';
import { Keys } from '../tui/keys';
import { showFailure } from '../tui/store';
import { showScreen } from '../tui/terminal';
import { lookForUpdate } from '../tui/update';

function firstRunDraft({ settings, workspace }: OwnerState): Settings {
  return { ...settings, workspace: isTooBroad(process.cwd(), defaultDataFolder()) ? workspace : process.cwd() };
}

export async function run(flags: StartFlags, command: Command): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === 'dumb')
    throw failure('no_terminal', 'This needs a terminal. "gangway start" serves agents without one.');

  const { owner, host, close } = await attachOrStart(hostOptionsFrom(flags));
  const looking = new AbortController();
  try {
    // Passing over --no-shell, say, would leave the owner believing in a limit that is not there.
    if (!host && command.options.some((option) => command.getOptionValueSource(option.attributeName()) === 'cli'))
      throw failure(
        'already_running',
        'Gangway is already running. Leave out the flags to attach, or "gangway stop" first.',
      );

    const draft =
      host && (await owner.call('host.state').then((state) => (state.firstRun ? firstRunDraft(state) : null)));
    // A port in use is shown on screen, where another can be chosen.
    const refused = host && !draft && (await owner.call('server.start').catch((error: unknown) => error));
    await follow(owner, { host: await owner.call('host.state'), ownsHost: host !== null, draft });
    if (refused) showFailure(refused);
    void lookForUpdate(looking.signal);

    const { promise: asked, resolve } = Promise.withResolvers<'asked' | 'update'>();
    const quit = (why?: 'update'): void => resolve(why ?? 'asked');
    for (const signal of ENDING_SIGNALS) process.on(signal, () => quit());
    const ended = Promise.race([asked, owner.closed]);
    const keys = new Keys(owner, quit);
    await showScreen((key) => keys.press(key), ended);
    const why = await ended;
    if (why !== 'update') {
      const runsOn = !host && why === 'asked';
      return print(runsOn ? 'Gangway is still running. "gangway stop" ends it.' : 'Gangway has stopped.');
    }
  } finally {
    looking.abort();
    await close();
  }
  await (await import('./update')).run({});
}
