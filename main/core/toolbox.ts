/** A tool as a model is told of it. */
export interface ModelTool {
  name: string;
  description: string;
  inputSchema: { type: 'object'; [keyword: string]: unknown };
  annotations: { readOnlyHint: boolean; destructiveHint?: boolean; openWorldHint?: boolean };
}

/** A result as a model reads it: bounded, and saying how to get the rest. */
export interface ModelResult {
  text: string;
  image?: { data: string; mimeType: string };
  isError?: boolean;
}

/** Calls a method through the pipeline, as one agent. */
export type CallMethod = (method: string, params: unknown) => Promise<unknown>;

/** One agent's use of the tools made for models. It keeps that agent's long results. */
export interface Toolbox {
  /** Never rejects: a failure is a result, so that the model can correct itself. */
  run(name: string, args: unknown, call: CallMethod): Promise<ModelResult>;
  /** Cuts other text to a page in the same way. */
  bound(text: string): string;
}

export interface ModelTools {
  definitions: ModelTool[];
  open(): Toolbox;
}
