import type { Readable, Writable } from 'node:stream';

export type Environment = Readonly<Record<string, string>>;

export type LaunchSpec = {
  /** Whose process this is: an agent's id, or `host`. */
  owner: string;
  cwd: string;
  env: Environment;
  stdin?: string;
} & (
  | {
      file: string;
      args: string[];
      /** Its standard input stays open for `write`. */
      openInput?: boolean;
      /** It is so quick that starting it counts, and a shell's own variables in its environment do no harm. */
      brief?: boolean;
      /** It runs on a pseudo-terminal, with `files` in a new folder that `FILES_FOLDER` names in `args` and `env`. */
      terminal?: Size & { files?: Record<string, string> };
    }
  | { command: string }
);

export type TerminalSpec = Extract<LaunchSpec, { file: string }> & { terminal: object };

export const FILES_FOLDER = '<gangway-files>';

export interface Size {
  cols: number;
  rows: number;
}

/** How much of a terminal's state is wanted. `company` is only `alone`, and `modes` only `echo` and `byLine`. */
export type Probe = 'all' | 'company' | 'modes';

export interface TtyState {
  /** Whether a program in the foreground waits for the keyboard: for that `only`, or `also` for other things. */
  reading: 'only' | 'also' | 'no' | 'unknown';
  program?: string;
  /** The first process has no children. */
  alone?: boolean;
  echo?: boolean;
  /** The system hands over input a line at a time. */
  byLine?: boolean;
}

export interface Exit {
  exitCode: number | null;
  signal: NodeJS.Signals | null;
  /** It left children running in the background. */
  lingering: boolean;
}

export interface LaunchFailure {
  code?: string;
  message: string;
}

/**
 * The host sends `start`, any input, and `stop`. For each child the spawner answers `failed`, or else `started`, output,
 * `exit`, any output of background children, and `gone` once those have ended too. A terminal also takes `resize`,
 * `pause`, and `probe`, which it answers with `state`.
 */
export const Frame = {
  start: 1,
  stop: 2,
  failed: 3,
  started: 4,
  stdout: 5,
  stderr: 6,
  exit: 7,
  gone: 8,
  input: 9,
  endInput: 10,
  resize: 11,
  pause: 12,
  probe: 13,
  state: 14,
} as const;

export type Frame = (typeof Frame)[keyof typeof Frame];

// One byte of type, then the child's id and the payload's length in four each.
const HEADER_BYTES = 9;

/** Output goes as it is; any other payload as JSON. False when the reader has fallen behind. */
export function writeFrame(stream: Writable, type: Frame, id: number, value: unknown = null): boolean {
  const payload = Buffer.isBuffer(value) ? value : Buffer.from(JSON.stringify(value));
  const header = Buffer.allocUnsafe(HEADER_BYTES);
  header.writeUInt8(type, 0);
  header.writeUInt32LE(id, 1);
  header.writeUInt32LE(payload.length, 5);
  stream.cork();
  stream.write(header);
  const hasRoom = stream.write(payload);
  stream.uncork();
  return hasRoom;
}

/** Output is passed on in whatever pieces it comes in, which spares copying it. Any other payload is given whole. */
export function readFrames(stream: Readable, onFrame: (type: Frame, id: number, payload: Buffer) => void): void {
  let frame: { type: Frame; id: number } | undefined;
  /** Bytes that the header or the payload still lacks. */
  let missing = HEADER_BYTES;
  const held: Buffer[] = [];
  const whole = (last: Buffer): Buffer => (held.length > 0 ? Buffer.concat([...held.splice(0), last]) : last);
  stream.on('data', (chunk: Buffer) => {
    for (let at = 0; at < chunk.length || missing === 0;) {
      const piece = chunk.subarray(at, at + missing);
      at += piece.length;
      missing -= piece.length;
      if (missing > 0) {
        if (frame?.type === Frame.stdout || frame?.type === Frame.stderr) onFrame(frame.type, frame.id, piece);
        else held.push(piece);
      } else if (frame) {
        const { type, id } = frame;
        frame = undefined;
        missing = HEADER_BYTES;
        onFrame(type, id, whole(piece));
      } else {
        const header = whole(piece);
        frame = { type: header.readUInt8(0) as Frame, id: header.readUInt32LE(1) };
        missing = header.readUInt32LE(5);
      }
    }
  });
}

export function decode<Value>(payload: Buffer): Value {
  return JSON.parse(payload.toString()) as Value;
}

/** How the mark of every process that `owner` starts through one spawner begins. */
export function markPrefix(spawnerId: string, owner?: string): string {
  return owner === undefined ? `${spawnerId}:` : `${spawnerId}:${owner}:`;
}
