import { Capture } from './capture';
import type { Child, Launcher, OutputListener } from './launcher';
import type { Exit, LaunchSpec } from './spawner/protocol';

export interface RunLimits {
  timeoutMs: number;
  signal?: AbortSignal;
}

interface RunOptions extends RunLimits {
  /** Takes on a command that has left children in the background, and gives where their output goes. */
  adopt?(child: Child): OutputListener;
}

export interface RunResult<Output = string> extends Exit {
  pid: number | null;
  stdout: Output;
  stderr: Output;
  truncated: boolean;
  timedOut: boolean;
}

const MAX_STREAM_BYTES = 4 * 1024 * 1024;

/** Waits for a child, and kills its whole tree at the timeout or on abort. An abort rejects. */
export async function waitFor(child: Child, { timeoutMs, signal }: RunLimits): Promise<Exit & { timedOut: boolean }> {
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    child.stop();
  }, timeoutMs);
  signal?.addEventListener('abort', child.stop);
  if (signal?.aborted) child.stop();
  try {
    const exit = await child.exited;
    signal?.throwIfAborted();
    return { ...exit, lingering: exit.lingering && !timedOut, timedOut };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', child.stop);
  }
}

/** Runs a program or a command line to its end, and collects its output. */
export async function runForBytes(
  launcher: Launcher,
  spec: LaunchSpec,
  limits: RunOptions,
): Promise<RunResult<Buffer>> {
  limits.signal?.throwIfAborted();
  const output = { stdout: new Capture(MAX_STREAM_BYTES), stderr: new Capture(MAX_STREAM_BYTES) };
  let collect: OutputListener | null = (stream, chunk) => output[stream].add(chunk);
  const child = launcher.start(spec, (stream, chunk) => collect?.(stream, chunk));
  const exit = await waitFor(child, limits);
  // Background children may write on for hours.
  collect = (exit.lingering && limits.adopt?.(child)) || null;
  return {
    ...exit,
    pid: child.pid,
    stdout: output.stdout.bytes(),
    stderr: output.stderr.bytes(),
    truncated: output.stdout.truncated || output.stderr.truncated,
  };
}

export async function run(launcher: Launcher, spec: LaunchSpec, limits: RunLimits): Promise<RunResult> {
  const result = await runForBytes(launcher, spec, limits);
  return { ...result, stdout: result.stdout.toString(), stderr: result.stderr.toString() };
}
