import { delimiter } from 'node:path';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { TUNNEL_MAKERS, TUNNEL_PROGRAMS, type TunnelProgram, type TunnelState } from '../../../shared/model/remote';
import { oneLine } from '../../../shared/model/text';
import { messageOf } from '../../../shared/rpc/errors';
import { findProgram } from '../../core/command/programs';
import type { Environments } from '../../core/environment';
import type { Events } from '../../core/events';
import { Workspace } from '../../core/workspace';
import type { Launcher } from '../../os/launcher';
import { splitLines } from '../../os/lines';
import { DIALECTS } from './programs';

export interface SupervisorParts {
  events: Events;
  launcher: Launcher;
  environments: Environments;
  dataFolder: string;
}

/** `url` is null unless the tunnel is on. */
export type OnChange = (state: TunnelState, url: string | null) => void;

const FIRST_RETRY_MS = 500;
// Also how long a run must last for the next wait to be short again.
const LONGEST_RETRY_MS = 60_000;
const LOOK_AGAIN_MS = 5000;
const MAX_DETAIL = 400;
// Tailscale's Mac app keeps its command here, off the PATH.
const MAC_APP = '/Applications/Tailscale.app/Contents/MacOS';

/** Keeps one tunnel program running, pointed at a loopback port. */
export class Supervisor {
  private readonly life = new AbortController();
  private readonly ended: Promise<void>;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly choice: TunnelProgram | 'auto',
    private readonly port: number,
    private readonly onChange: OnChange,
  ) {
    this.ended = this.supervise();
  }

  stop(): Promise<void> {
    this.life.abort();
    return this.ended;
  }

  private async supervise(): Promise<void> {
    const { signal } = this.life;
    for (let failures = 0; !signal.aborted;) {
      const startedAt = Date.now();
      let wait = LOOK_AGAIN_MS;
      let program: TunnelProgram | null = null;
      try {
        const found = await this.find();
        if (found) this.retrying((program = found.program), await this.run(found.program, found.path));
        else this.tell({ status: 'missing', program: null, detail: this.howToInstall() });
      } catch (error) {
        this.retrying(program, messageOf(error));
      }
      if (Date.now() - startedAt > LONGEST_RETRY_MS) failures = 0;
      if (program) wait = Math.min(FIRST_RETRY_MS * 2 ** failures++, LONGEST_RETRY_MS);
      await sleep(wait, undefined, { signal }).catch(() => {});
    }
  }

  private get candidates(): readonly TunnelProgram[] {
    return this.choice === 'auto' ? TUNNEL_PROGRAMS : [this.choice];
  }

  /** Never one that an agent could have put on the PATH, since it runs with the owner's whole account. */
  private async find(): Promise<{ program: TunnelProgram; path: string } | null> {
    const { environments, events, dataFolder } = this.parts;
    const env = await environments.forOwner();
    const PATH = [env.PATH ?? env.Path, ...(process.platform === 'darwin' ? [MAC_APP] : [])].join(delimiter);
    const given = Object.values(events.state.agents).flatMap(({ workspace, folders }) =>
      [workspace ?? [], folders].flat(),
    );
    const writable = new Workspace(events.state.workspace, given, dataFolder);
    for (const program of this.candidates) {
      const found = await findProgram(process.platform === 'win32' ? `${program}.exe` : program, { PATH }, writable);
      if (found) return { program, path: found.path };
    }
    return null;
  }

  private howToInstall(): string {
    const places = this.candidates.map((name) => `${TUNNEL_MAKERS[name].name} (${TUNNEL_MAKERS[name].download})`);
    const any = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(places);
    return `Install ${any}. The tunnel starts as soon as it is there.`;
  }

  /** Runs the program to its end, and gives the reason for that. */
  private async run(program: TunnelProgram, file: string): Promise<string> {
    const { launcher, environments, dataFolder } = this.parts;
    const { signal } = this.life;
    const env = await environments.forOwner();
    signal.throwIfAborted();
    const read = DIALECTS[program].reader();
    let url: string | undefined;
    let trouble: string | undefined;
    let on = false;
    const onLine = (line: string): void => {
      const report = line.trim() ? read(line.trim()) : {};
      trouble = report.trouble ?? trouble;
      if (on) return;
      url ??= report.url && URL.canParse(report.url) ? new URL(report.url).origin : undefined;
      if (report.ready && url) {
        on = true;
        this.tell({ status: 'on', program, detail: null }, url);
        trouble = undefined;
      } else if (report.trouble) this.tell({ status: 'starting', program, detail: tidy(report.trouble) });
    };
    const output = { stdout: new PassThrough(), stderr: new PassThrough() };
    for (const stream of Object.values(output)) splitLines(stream, onLine);

    // A program that keeps failing keeps its reason on show, rather than flickering.
    if (this.parts.events.state.tunnel.status !== 'retrying') this.tell({ status: 'starting', program, detail: null });
    const spec = { owner: 'tunnel', file, args: DIALECTS[program].args(this.port), cwd: dataFolder, env };
    const child = launcher.start(spec, (stream, chunk) => output[stream].writable && output[stream].write(chunk));
    signal.addEventListener('abort', child.stop);
    try {
      const { exitCode, signal: killedBy } = await child.exited;
      await Promise.all(Object.values(output).map((stream) => new Promise((done) => stream.on('end', done).end())));
      return trouble ?? `${program} ended with ${killedBy ?? `exit code ${exitCode}`}.`;
    } finally {
      signal.removeEventListener('abort', child.stop);
      // Whatever it left behind could still be holding the tunnel open.
      child.stop();
    }
  }

  private retrying(program: TunnelProgram | null, why: string): void {
    this.tell({ status: 'retrying', program, detail: tidy(why) });
  }

  private tell(state: TunnelState, url: string | null = null): void {
    if (!this.life.signal.aborted) this.onChange(state, url);
  }
}

function tidy(text: string): string {
  return oneLine(text.replace(/\s+/g, ' ').trim(), MAX_DETAIL);
}
