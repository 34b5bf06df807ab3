import { APP_IDS, type AppId } from '../../../shared/owner/apps';
import { failure } from '../../../shared/rpc/errors';
import type { AppSetup } from '../../doors/apps/setup';
import type { Handlers, OwnerContext } from '../context';

async function setupOf(app: AppId, { info, environments }: OwnerContext): Promise<AppSetup> {
  const { AppSetup } = await import('../../doors/apps/setup');
  return new AppSetup(app, info.dataFolder, await environments.forOwner());
}

export const appHandlers = {
  'apps.list': (_, context) =>
    Promise.all(
      APP_IDS.map(async (app) => {
        const setup = await setupOf(app, context);
        return setup.status(context.localApps.isRevoked(setup.app.name));
      }),
    ),
  'apps.preview': async ({ app, action }, context) => ({ diff: await (await setupOf(app, context)).preview(action) }),
  async 'apps.apply'({ app, action }, context) {
    const setup = await setupOf(app, context);
    await setup.apply(action);
    if (action === 'add') context.localApps.readmit(setup.app.name);
  },
  'apps.readmit': ({ name }, { localApps }) => localApps.readmit(name),
  'apps.ticket'({ name }, { localApps, events, isMeantToServe }) {
    if (!isMeantToServe)
      throw failure(
        'held_by_command',
        'Another gangway command is at work, and serves no agents. Try again when it ends.',
      );
    const [url] = events.state.server.urls;
    if (!url)
      throw failure('stopped', "Gangway's server is stopped. The owner can start it from the tray or the window.");
    return { url: `${url.replace('ws:', 'http:')}mcp`, ticket: localApps.ticketFor(name) };
  },
} satisfies Partial<Handlers>;
