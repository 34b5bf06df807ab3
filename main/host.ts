import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import type { OwnerClient } from '../shared/owner/client';
import type { FromHost } from '../shared/owner/wire';
import { failure } from '../shared/rpc/errors';
import { VERSION } from '../shared/version';
import { Conversations } from './agent/conversations';
import { FollowedTurns } from './agent/followed-turns';
import type { AgentServices } from './agent/runner';
import { runnersFor } from './agent/runners';
import { Watches } from './agent/watches/watches';
import { Agents } from './core/agents';
import { Approvals } from './core/approvals';
import { Chat } from './core/chat';
import { Configuration, type RunOptions } from './core/configuration';
import { Environments } from './core/environment';
import { Events } from './core/events';
import { Keys } from './core/keys';
import { LocalAgents } from './core/local-agents';
import { Log } from './core/log';
import { McpServers } from './core/mcp/servers';
import { Network } from './core/network/network';
import { Notices, type Notifier } from './core/notices';
import { PairingCode } from './core/pairing-code';
import { Pipeline } from './core/pipeline';
import { Sandboxes } from './core/sandbox/sandboxes';
import { SecretFiles } from './core/secret-files';
import { Secrets } from './core/secrets';
import type { UndoLimits } from './core/undo/limits';
import { Undo } from './core/undo/undo';
import { hostFor, Listener } from './doors/listener';
import { LocalApps } from './doors/local-apps';
import type { WorkerConfig } from './office/config/worker-config';
import { Office } from './office/office';
import { type Clipboard, systemClipboard } from './os/clipboard';
import { defaultDataFolder } from './os/folders';
import { type KeyRing, systemKeyRing } from './os/key-ring';
import { Launcher } from './os/launcher';
import { Trees } from './os/tree/trees';
import type { OwnerContext } from './owner/context';
import { connectDirectly } from './owner/direct';
import { serveLocalSocket } from './owner/local/server';
import { LoopbackPanel } from './owner/panel/loopback';
import { Devices } from './owner/phone/devices';
import { type InviteCode, Invites } from './owner/phone/invites';
import { Remote } from './owner/remote';
import { OwnerSession } from './owner/session';
import { type Updater, Updates } from './owner/updates';
import { AgentStore } from './store/agents';
import { ChatStore } from './store/chat';
import { ConversationStore } from './store/conversations';
import { claimDataFolder } from './store/data-folder';
import { Database } from './store/database';
import { DeviceStore } from './store/devices';
import { LocalAppStore } from './store/local-apps';
import { LogStore } from './store/log';
import { McpServerStore } from './store/mcp-servers';
import { OAuthStore } from './store/oauth';
import { UndoStore } from './store/undo';
import { WatchStore } from './store/watches';
import { Jobs } from './terminal/jobs';
import { expireTerminalRules } from './terminal/rules';
import { Terminals } from './terminal/terminals';
import type { Services } from './tools/services';

export interface HostOptions extends RunOptions {
  dataFolder?: string;
  /** The address to bind, in place of the one that the LAN setting implies. */
  host?: string;
  /** A pairing code that lasts for this run. */
  code?: string;
  /** Origins of web pages that may connect as agents. */
  allowOrigins?: string[];
  /** False does without the sandbox, so that commands ask as they do where there is none. */
  sandbox?: boolean;
  /** The web panel's loopback port. Any free one by default. */
  panelPort?: number;
  invite?: InviteCode;
  /** The office worker that this host is for. It starts with `office.start`. */
  worker?: WorkerConfig;
  /** Another data folder, whose stored model keys are used. */
  keysFolder?: string;
  undoLimits?: Partial<UndoLimits>;
  notifier?: Notifier;
  updater?: Updater;
  clipboard?: Clipboard;
  keyRing?: KeyRing;
}

export interface Host {
  /** An owner client in this process. */
  owner(): OwnerClient;
  /** The host's end of an owner client somewhere else, such as the window. */
  acceptOwner(deliver: (message: FromHost) => void): OwnerSession;
  /** Afterwards no child, socket or timer is left. */
  close(): Promise<void>;
  /** Settles once the host has closed, whoever asked for that. */
  closed: Promise<void>;
}

/** Registers a step of closing. Steps run last first, so each part outlives those built on it. */
type OnClose = (step: () => unknown) => void;

// A tenth of the time to start, which a host that serves only its owner never needs.
const loadTools: Services['loadTools'] = async () => (await import('./tools')).TOOLS;

/** Opens the data folder and wires the host together. Agents can connect once the owner calls `server.start`. */
export async function createHost(options: HostOptions = {}): Promise<Host> {
  const steps: (() => unknown)[] = [];
  const { promise: closing, resolve: beginClosing } = Promise.withResolvers<void>();
  const closed = closing.then(async () => {
    for (const step of steps.toReversed()) await step();
  });
  const close = (): Promise<void> => {
    beginClosing();
    return closed;
  };

  try {
    const context = wire(options, (step) => steps.push(step), beginClosing);
    const localSocket = await serveLocalSocket(context);
    steps.push(localSocket.stopListening);
    // Last of all, so that a client that sees its connection end can start the next host at once.
    steps.unshift(localSocket.dropClients);
    return {
      owner: () => connectDirectly(context, closed),
      acceptOwner: (deliver) => new OwnerSession(context, deliver),
      close,
      closed,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function wire(options: HostOptions, onClose: OnClose, quit: () => void): OwnerContext {
  const serverId = randomUUID();
  const startedAt = Date.now();
  const life = new AbortController();
  setMaxListeners(Infinity, life.signal);

  const { path: dataFolder, release } = claimDataFolder(options.dataFolder ?? defaultDataFolder());
  onClose(release);
  const database = new Database(join(dataFolder, 'gangway.db'));
  onClose(() => database.close());

  const events = new Events();
  const configuration = new Configuration(events, dataFolder, options);
  const secrets = new Secrets();
  const notices = new Notices(options.notifier);
  const log = new Log(new LogStore(database), events, secrets);
  onClose(() => log.flush());
  const code = new PairingCode(events, notices, options.code);
  onClose(() => code.close());

  const standingShell = options.shell === true;
  const agentContext = { store: new AgentStore(database), events, dataFolder, standingShell, signal: life.signal };
  const trees = new Trees(dataFolder);
  onClose(() => trees.close());
  const undo = new Undo({ store: new UndoStore(database), trees, events, log, dataFolder, limits: options.undoLimits });
  onClose(() => undo.close());
  const launcher = new Launcher();
  const approvals = new Approvals(events, notices);
  const environments = new Environments(launcher, events, secrets);
  const network = new Network(approvals, () => environments.forOwner());
  const sandboxParts = { dataFolder, events, approvals, log, network, trees, launcher, environments, secrets };
  const sandboxes = new Sandboxes(sandboxParts, options.sandbox, standingShell);
  const terminals = new Terminals({ events, notices, secrets, environments });
  const services: Services = {
    serverId,
    loadTools,
    events,
    log,
    secrets,
    trees,
    undo,
    secretFiles: new SecretFiles(trees, secrets),
    notices,
    launcher,
    approvals,
    network,
    clipboard: options.clipboard ?? systemClipboard,
    agents: new Agents(agentContext, code, notices, options.mode),
    chat: new Chat(new ChatStore(database), events, notices),
    environments,
    keys: new Keys(options.keysFolder ?? dataFolder, options.keyRing ?? systemKeyRing(), environments, secrets),
    sandboxes,
    delegate: async (caller, request) =>
      (await import('./agent/runners/delegation')).delegateFor(caller, request, agentServices),
    terminals,
    jobs: new Jobs(events, dataFolder),
  };
  const pipeline = new Pipeline(loadTools, services);
  onClose(() => {
    // First, or the end of every agent's lifetime would be taken for its revocation.
    const sandboxesClosed = sandboxes.close();
    life.abort(failure('shutting_down', 'Gangway is shutting down.'));
    return Promise.all([sandboxesClosed, terminals.closeAll(), launcher.close(), pipeline.idle()]);
  });

  const conversationStore = new ConversationStore(database);
  const localAgents = new LocalAgents(agentContext, conversationStore, launcher);
  const mcpServers = new McpServers(new McpServerStore(database), services, life.signal);
  onClose(() => mcpServers.close());
  onClose(expireTerminalRules(events, services.agents, localAgents));
  const agentServices: AgentServices = {
    ...services,
    gate: pipeline,
    localAgents,
    conversationStore,
    mcpServers,
    watches: () => watches,
    runners: () => runnersFor(events.state.settings),
    openConversation: (choices) => void conversations.create(choices),
  };
  const conversations: Conversations = new Conversations(agentServices, dataFolder, options.mode);
  onClose(() => conversations.close());
  const office = new Office({ ...agentServices, conversations }, configuration, options.worker);
  onClose(() => office.close());
  const watches: Watches = new Watches(new WatchStore(database), agentServices, conversations);
  onClose(() => watches.close());

  const { lan, port } = events.state.settings;
  const { agents, chat } = services;
  const localApps = new LocalApps(new LocalAppStore(database), agents);
  const listener = new Listener(
    {
      serverId,
      startedAt,
      listMethods: async () => (await loadTools()).map(({ name }) => name),
      gate: pipeline,
      agents,
      chat,
      events,
      localApps,
      oauth: new OAuthStore(database),
      loadModelTools: async () => (await import('./tools/model')).modelTools(await loadTools(), events),
    },
    { host: options.host ?? hostFor(lan), port },
    options.allowOrigins ?? [],
  );
  onClose(() => listener.stop());
  code.lengthenIfExposed();

  const runtime = process.versions.electron ? `Electron ${process.versions.electron}` : `Node ${process.versions.node}`;
  const info = { version: VERSION, serverId, pid: process.pid, startedAt, dataFolder, runtime };
  const acceptOwner: Host['acceptOwner'] = (deliver) => new OwnerSession(context, deliver);
  const panel = new LoopbackPanel(acceptOwner, network, options.panelPort);
  onClose(() => panel.close());
  if (options.invite) secrets.add('invite code', options.invite.code);
  const devices = new Devices(new DeviceStore(database), new Invites(events, options.invite), events, notices);
  const remote = new Remote({ ...sandboxParts, devices, acceptOwner, agents: listener.entrance });
  onClose(() => remote.close());
  const context: OwnerContext = {
    ...agentServices,
    conversations,
    office,
    followedTurns: new FollowedTurns(),
    info,
    configuration,
    code,
    listener,
    localApps,
    panel,
    remote,
    devices,
    updates: new Updates(options.updater, events, notices),
    isMeantToServe: false,
    quit,
  };
  return context;
}
