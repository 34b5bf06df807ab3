import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { makeVisible } from '../../../shared/model/text';
import type { OwnerClient } from '../../../shared/owner/client';
import { failure, RpcError } from '../../../shared/rpc/errors';
import type { Host } from '../../host';
import { loadManifest } from '../../office/config/manifest';
import { readWorkerConfig, type WorkerConfig } from '../../office/config/worker-config';
import { summaryOf } from '../../office/identity';
import { defaultDataFolder } from '../../os/folders';
import { startHere } from '../attach';
import { clockTime } from '../describe';
import { hostOptionsFrom } from '../flags';
import { paint, print, table } from '../output';
import type { WorkerFlags } from '../worker/flags';

const WATCHING = { attends: false };

/** Each worker is a host of its own, so that any number can run beside the app. */
function dataFolderOf({ name, office }: WorkerConfig): string {
  const mark = createHash('sha256').update(`${name}\n${office.socketUrl.href}`).digest('hex').slice(0, 6);
  return join(defaultDataFolder(), 'workers', `${name.toLowerCase().replaceAll(' ', '-').slice(0, 30)}-${mark}`);
}

function printSettings(config: WorkerConfig): void {
  const { skills, site, historyFile, taskSlots, messageSlots, agent } = config;
  const more = { skills, host: site.host, port: site.port, historyFile, taskSlots, messageSlots, ...agent.prompts };
  print(
    JSON.stringify({ ...summaryOf(config), mcpServers: Object.keys(agent.options.mcpServers ?? {}), ...more }, null, 2),
  );
}

async function printBanner(owner: OwnerClient, config: WorkerConfig): Promise<void> {
  const { office } = await owner.call('host.state');
  const { runner, model, officeUrl, workspace, notes } = summaryOf(config);
  const rows = table([
    ['Office', officeUrl],
    ['Agent', [runner, model].filter(Boolean).join(', ')],
    ['Tasks', workspace],
    ['Status', `${office.siteUrl}/health`],
    ['Panel', 'Add --open to this command, in another terminal.'],
  ]);
  print(paint('bold', config.name), ...rows, ...notes.map((note) => paint('yellow', makeVisible(note))), '');
}

/** Prints what happens, and at once: a host that has closed can no longer be asked for its last lines. */
function printActivity(owner: OwnerClient): void {
  let after = 0;
  let revision: number | undefined;
  const problems = new Set<string>();
  async function catchUp(): Promise<void> {
    for (const { id, time, kind, task, text, failed } of await owner.call('office.activity', { after })) {
      if (id > after)
        print(`${paint('dim', `${clockTime(time)} ${task ?? kind}`)}  ${failed ? paint('yellow', text) : text}`);
      after = Math.max(after, id);
    }
  }
  owner.subscribe(({ office, sandbox, problems: reported }) => {
    if (office.revision !== revision) catchUp().catch(() => {});
    ({ revision } = office);
    const lacksSandbox = sandbox.on === false && office.tasks.active > 0;
    for (const problem of [...Object.values(reported), ...(lacksSandbox ? [sandbox.detail] : [])]) {
      if (!problems.has(problem)) print(paint('yellow', makeVisible(problem)));
      problems.add(problem);
    }
  }, WATCHING);
}

async function startHost(config: WorkerConfig, flags: WorkerFlags): Promise<Host> {
  mkdirSync(config.workspace, { recursive: true });
  const place = { dataFolder: dataFolderOf(config), keysFolder: defaultDataFolder(), cwd: config.workspace };
  return startHere({ ...hostOptionsFrom(flags), ...place, worker: config }).catch((error: unknown) => {
    if (!(error instanceof RpcError && error.reason === 'already_running')) throw error;
    throw failure('already_running', `The worker "${config.name}" is already running on this machine.`);
  });
}

export async function run(flags: WorkerFlags): Promise<void> {
  const { config: file, service, runner, model, baseUrl, maxIterations, mode } = flags;
  const manifest = loadManifest({ file, service }, process.cwd(), process.env);
  const config = readWorkerConfig(manifest, runner, { model, baseUrl, maxIterations, mode });
  if (flags.check) return printSettings(config);
  if (flags.open) return (await import('./open')).openPanel({}, dataFolderOf(config));

  const host = await startHost(config, flags);
  const owner = host.owner();
  try {
    await owner.call('office.start');
    const watcher = host.owner();
    const replaced = new Promise<string>((resolve) =>
      watcher.subscribe(
        ({ office: { connection } }) => connection.state === 'replaced' && resolve(connection.error ?? ''),
        WATCHING,
      ),
    );
    const ended = Promise.race([host.closed, replaced]);
    if (flags.tui && process.stdin.isTTY && process.stdout.isTTY) {
      await (await import('../worker/monitor')).showMonitor(owner, ended, () => void host.close());
    } else {
      await printBanner(owner, config);
      printActivity(owner);
    }
    const error = await ended;
    if (error) throw failure('replaced', error);
  } finally {
    await host.close();
  }
}
