import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import type { Approval } from '../../shared/model/approval';
import { MODES } from '../../shared/model/mode';
import { MIN_CODE_LENGTH } from '../../shared/model/server';
import type { OwnerClient } from '../../shared/owner/client';
import type { OwnerState } from '../../shared/owner/state';
import { parseParams } from '../../shared/rpc/params';
import { createHost, type Host } from '../host';
import { systemNotifier } from '../core/system-notifier';
import type { Server, ServerOptions } from './server-types';

type OnApproval = NonNullable<ServerOptions['onApproval']>;

const filled = z.string().regex(/\S/, 'it is empty');
// Strict, because a limit that is misspelt must not be passed over.
const optionsSchema = z
  .strictObject({
    host: filled,
    port: z.int().min(0).max(65_535),
    cwd: filled,
    capabilities: z.strictObject({ shell: z.boolean(), write: z.boolean() }).partial(),
    code: z.string().trim().min(MIN_CODE_LENGTH),
    mode: z.enum(MODES),
    allowOrigins: z.array(z.url({ protocol: /^https?$/ }).transform((url) => new URL(url).origin)),
    dataFolder: filled,
    onApproval: z.custom<OnApproval>((value) => typeof value === 'function', 'it must be a function'),
  })
  .partial() satisfies z.ZodType<ServerOptions>;

async function decide(owner: OwnerClient, approval: Approval, onApproval: OnApproval): Promise<void> {
  let allowed = false;
  try {
    allowed = (await onApproval(approval)) === true;
  } catch (error) {
    process.emitWarning(`onApproval failed, so the call was denied: ${String(error)}`);
  }
  // It may have expired, or been answered elsewhere.
  await owner.call('approvals.answer', { id: approval.id, answer: allowed ? 'once' : 'no' }).catch(() => {});
}

async function serve(host: Host, stopped: Promise<void>, onApproval?: OnApproval): Promise<Server> {
  const owner = host.owner();
  let state: OwnerState = await owner.call('host.state');
  owner.subscribe(
    (next) => {
      const known = new Set(state.approvals.map(({ id }) => id));
      state = next;
      for (const approval of next.approvals)
        if (onApproval && !known.has(approval.id)) void decide(owner, approval, onApproval);
    },
    { attends: onApproval !== undefined },
  );
  await owner.call('server.start');
  const [{ serverId }, { server, workspace }] = await Promise.all([owner.call('host.info'), owner.call('host.state')]);
  return {
    serverId,
    port: server.port,
    url: server.urls[0] ?? '',
    cwd: workspace,
    auth: {
      get code() {
        return state.pairing.open ? state.pairing.code : '';
      },
      async regenerate() {
        state = { ...state, pairing: await owner.call('pairing.regenerate') };
        return this.code;
      },
    },
    stop: () => host.close().then(() => stopped),
  };
}

export async function openServer(options: ServerOptions): Promise<Server> {
  const { capabilities, onApproval, dataFolder: kept, ...rest } = parseParams(optionsSchema, options);
  // Not the owner's own folder: the agents paired there, and its LAN setting, were never meant for this server.
  const dataFolder = kept ?? mkdtempSync(join(tmpdir(), 'gangway-'));
  const cleanUp = (): void => {
    if (!kept) rmSync(dataFolder, { recursive: true, force: true });
  };
  let host: Host | undefined;
  try {
    host = await createHost({
      ...rest,
      ...capabilities,
      dataFolder,
      startedIn: process.cwd(),
      notifier: systemNotifier,
    });
    return await serve(host, host.closed.then(cleanUp, cleanUp), onApproval);
  } catch (error) {
    await host?.close();
    cleanUp();
    throw error;
  }
}
