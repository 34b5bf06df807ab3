import type { z } from 'zod';
import type { Effect } from '../../shared/model/effect';
import type { Soon } from '../../shared/soon';
import type { Caller } from './caller';

/** A call while it runs. */
export interface Call {
  /** For what goes on after the reply, such as a job: until `work` settles, changed files are credited to this call. */
  outlive(work: Promise<unknown>): void;
  /** Until the function that this gives is called, a change to this file is not credited to this call. */
  claimLater(path: string): () => void;
}

/**
 * What a call would do. `run` closes over the very paths that `effects` name, so what was judged is what happens.
 * Making a plan changes nothing and reads no file's contents: even an error from it could give them away.
 */
export interface Plan<Result> {
  /** The action in plain words, for approvals and the log: "Edit src/app.ts". */
  summary: string;
  effects: Effect[];
  /** Shown to the owner beside the effects. Called only when asking. */
  preview?(): Soon<{ diff?: string; detail?: string }>;
  run(call: Call): Soon<Result>;
  /** What the log keeps of the result. That comes masked, so that no cut leaves a part of a secret. */
  record?(result: Result): { diff?: string; output?: string };
  /** Logged in place of the parameters, where those hold something that the log must not. */
  loggedParams?: unknown;
}

/** A tool is declared once. Every door, the Tools list and the reference page derive from it. */
export interface Tool<Services, Params extends z.ZodType = z.ZodType, Result extends z.ZodType = z.ZodType> {
  /** `family.verb`. */
  name: string;
  description: string;
  params: Params;
  /** Describes the result and types `run`. Tests check results against it; the pipeline spends no time on that. */
  result: Result;
  /** It only talks to the owner, and so works while agents are paused. */
  talks?: boolean;
  plan(params: z.output<Params>, caller: Caller, services: Services): Soon<Plan<z.output<Result>>>;
}
