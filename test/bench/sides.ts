// Starts each side in a process of its own, with a throw-away home folder.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { overHttp, overStdio, overWebSocket } from './clients';
import { entryOf } from './peers';

export const ROOT = join(import.meta.dirname, '../../..');
export const CLI = join(ROOT, 'dist/main/cli.js');
export const CODE = '246813';
export const HAS_APP = !!process.env.DISPLAY;
const AS_ROOT = process.getuid() === 0 ? ['--no-sandbox'] : [];

const electron = () => createRequire(join(ROOT, 'package.json'))('electron');

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export class Stage {
  children = new Set();

  constructor(folder, peer) {
    this.folder = folder;
    this.peer = peer;
  }

  environment() {
    const HOME = mkdtempSync(join(this.folder, 'home-'));
    writeFileSync(join(HOME, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');
    const { DISPLAY, XAUTHORITY, DBUS_SESSION_BUS_ADDRESS } = process.env;
    const basics = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, SHELL: '/bin/bash', LANG: 'C.UTF-8' };
    const own = {
      HOME,
      GANGWAY_HOME: join(HOME, 'gangway'),
      GANGWAY_KEY_RING: 'off',
      DESKTOP_COMMANDER_DISABLE_TELEMETRY: '1',
    };
    return { ...basics, ...own, DISPLAY, XAUTHORITY, DBUS_SESSION_BUS_ADDRESS };
  }

  launch(program, args, { cwd, env = this.environment(), stdio = 'ignore' } = {}) {
    const child = spawn(program, args, { cwd, env, stdio });
    const exited = once(child, 'exit');
    const stop = async () => {
      child.kill();
      await exited;
      this.children.delete(stop);
    };
    this.children.add(stop);
    return { child, env, cwd, stop };
  }

  /** `startedIn` is the time from launch to the first answer. */
  async listening(program, argsFor, options, auth = { code: CODE }) {
    const port = await freePort();
    const url = `ws://127.0.0.1:${port}`;
    const env = options.env ?? this.environment();
    const startedAt = performance.now();
    const launched = this.launch(program, argsFor(String(port)), { ...options, env });
    for (;;) {
      const client = await overWebSocket(url, auth).catch(() => {});
      if (client) return { ...launched, ...client, url, startedIn: performance.now() - startedAt };
      if (launched.child.exitCode !== null) throw new Error(`${argsFor(port).join(' ')} ended before it listened.`);
      await delay(2);
    }
  }

  echo() {
    return this.listening(process.execPath, (port) => [join(ROOT, 'test/bench/echo.js'), port], {}, null);
  }

  /** The floor behind each of Gangway's ways in. */
  async floors(cwd, hasApp) {
    const start = async (program, switches, script) => {
      const env = this.environment();
      const lines = join(env.HOME, 'lines');
      const argsFor = (port) => [...switches, join(ROOT, 'test/bench', script), port, lines];
      return { lines, ...(await this.listening(program, argsFor, { cwd, env }, null)) };
    };
    const wsFloor = await start(process.execPath, [], 'floor.js');
    return {
      wsFloor,
      appFloor: hasApp && (await start(electron(), AS_ROOT, 'floor-app.js')),
      stdioFloor: await this.stdio([join(ROOT, 'test/bench/floor-relay.js'), wsFloor.lines], { cwd }),
      httpFloor: { cwd, ...(await overHttp(wsFloor.url.replace('ws', 'http'), '')) },
    };
  }

  gangway(cwd, env) {
    return this.listening(process.execPath, (port) => [CLI, 'start', '--quiet', '--port', port, '--code', CODE], {
      cwd,
      env,
    });
  }

  /** The tray app, by default with its window closed. */
  app(cwd, switches = ['--at-login']) {
    return this.listening(
      electron(),
      (port) => [...AS_ROOT, ROOT, ...switches, '--cwd', cwd, '--port', port, '--code', CODE],
      { cwd },
    );
  }

  onlineAgent(cwd, env) {
    return this.listening(
      process.execPath,
      (port) => [join(this.peer, 'bin/cli.js'), 'start', '--quiet', '--port', port, '--code', CODE],
      { cwd, env },
    );
  }

  async stdio(args, options) {
    const launched = this.launch(process.execPath, args, { ...options, stdio: ['pipe', 'pipe', 'ignore'] });
    return { ...launched, ...(await overStdio(launched.child)) };
  }

  tmux(cwd) {
    const env = this.environment();
    const run = (...args) =>
      execFileSync('tmux', ['-S', join(env.HOME, 'tmux'), ...args], { cwd, env, encoding: 'utf8' });
    run('-f', '/dev/null', 'new-session', '-d', '-x', '120', '-y', '30', 'bash');
    const stop = () => this.children.delete(stop) && run('kill-server');
    this.children.add(stop);
    return { run };
  }

  /** Every side, by the name of its column. Gangway runs as it does by default: with the log, undo and the sandbox. */
  async startAll({ ours, apps, theirs }) {
    const ws = await this.gangway(ours);
    return {
      ws,
      binary: { ...ws, ...(await overWebSocket(ws.url, { token: ws.token, binary: true })) },
      app: apps && (await this.app(apps)),
      stdio: await this.stdio([CLI, 'mcp', '--name', 'bench'], { cwd: ours, env: ws.env }),
      http: await overHttp(`${ws.url.replace('ws', 'http')}/mcp`, ws.token),
      oa: this.peer && (await this.onlineAgent(theirs)),
      dc: await this.stdio([entryOf('@wonderwhy-er/desktop-commander'), '--no-onboarding'], { cwd: theirs }),
      sf: await this.stdio([entryOf('@modelcontextprotocol/server-filesystem'), theirs], { cwd: theirs }),
      tmux: this.tmux(theirs),
      echo: await this.echo(),
      ...(await this.floors(theirs, !!apps)),
    };
  }

  async stopAll() {
    for (const stop of [...this.children].reverse()) await stop();
  }
}
