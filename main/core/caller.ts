import type { Mode } from '../../shared/model/mode';
import type { Rule } from '../../shared/model/rule';
import type { Workspace } from './workspace';

/** All that a decision depends on besides the effects. */
export interface Permissions {
  mode: Mode;
  /** Ceilings, which no mode or rule lifts. */
  allowShell: boolean;
  allowWrite: boolean;
  /** The owner said yes to commands in advance. */
  standingShell: boolean;
  rules: readonly Rule[];
}

/** Variables laid over the owner's environment for one agent. Null unsets one. */
export type Overlay = Readonly<Record<string, string | null>>;

/** Who makes a call, as of one moment. The host fills it in; no parameter can change it. */
export interface Caller {
  agentId: string;
  label: string;
  workspace: Workspace;
  permissions: Permissions;
  env: Overlay;
  /** Whatever would need the owner's yes is refused, even if the owner is there. */
  unattended?: boolean;
  /** A git repository around its workspace is not its own, and stays out of its sandbox. */
  isolated?: boolean;
  /** Aborted when nobody waits for the answer any more. */
  signal: AbortSignal;
  /** Aborted when the agent is revoked or the host closes. What outlives a connection hangs on this. */
  lifetime: AbortSignal;
  /** The same caller with its rights as they are now, for what outlives a call. */
  renew(): Caller;
  /** Undefined takes the name out of the overlay. */
  setEnv(name: string, value: string | null | undefined): void;
  /** Keeps the rules that the owner answered "always" to. */
  saveRules(rules: Rule[]): void;
}

/** Gives the caller afresh, because the owner may change its rights while a call waits. */
export type CallerSource = () => Caller;
