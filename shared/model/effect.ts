/** Where a path lies once links are resolved. `private` is Gangway's own data folder. */
export type Area = 'workspace' | 'outside' | 'private';

export interface ReadEffect {
  kind: 'read';
  path: string;
  area: Area;
  /** The call would reveal, copy or move the contents of a secret file. */
  secret: boolean;
}

export interface WriteEffect {
  kind: 'write';
  action: 'write' | 'delete' | 'stage' | 'commit';
  path: string;
  area: Area;
  /** Another program will later run what this path holds: a git hook, an editor task. */
  runsLater: boolean;
  /** Undo could not bring back what this destroys. */
  permanent?: boolean;
}

/**
 * Where a command runs. In the sandbox the workspace is `writable` or `read-only`.
 * It runs with the owner's whole account where the sandbox is `unavailable`, or once it has `left` it.
 */
export type Confinement = 'writable' | 'read-only' | 'unavailable' | 'left';

export function isConfined(confinement: Confinement | undefined): boolean {
  return confinement === 'writable' || confinement === 'read-only';
}

export interface CommandEffect {
  kind: 'command';
  text: string;
  cwd: string;
  /** The words of each simple command in it, or null when no prefix rule may cover it. */
  parts: string[][] | null;
  /** It provably changes nothing, and reads only workspace files that are not secret. */
  readOnly: boolean;
  /** Variables that the agent set (or unset: null) for it. Any of them could change what the words mean. */
  env: Record<string, string | null>;
  /** What it is given on standard input, which for an interpreter is the program. */
  stdin?: string;
  /** A command that does not say is taken to run with no sandbox. */
  confinement?: Confinement;
  /** The text is typed into this terminal, for whatever program runs there. */
  terminal?: { id: string; name: string };
}

export interface NetworkEffect {
  kind: 'network';
  /** A lower-case name or an address, without a port. */
  host: string;
}

export interface SignalEffect {
  kind: 'signal';
  pid: number;
  signal: string;
  /** The program's name, for the owner to recognise. */
  program: string;
  /** The calling agent started this process. */
  own: boolean;
}

export interface ClipboardEffect {
  kind: 'clipboard';
  action: 'read' | 'write';
}

/** A tool whose effects Gangway cannot see, such as one of an MCP server. */
export interface UnknownEffect {
  kind: 'unknown';
  name: string;
}

/** Setting another vendor's agent to work, on the owner's account with that vendor. */
export interface DelegateEffect {
  kind: 'delegate';
  /** The runner's title. */
  to: string;
}

/** Something a call would touch. Permission is decided on these alone. */
export type Effect =
  | ReadEffect
  | WriteEffect
  | CommandEffect
  | NetworkEffect
  | SignalEffect
  | ClipboardEffect
  | UnknownEffect
  | DelegateEffect;
