export const ErrorCode = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  failed: -32603,
  unauthorized: -32000,
  capabilityDisabled: -32001,
  refused: -32003,
} as const;

export type ErrorCode = (typeof ErrorCode)[keyof typeof ErrorCode];

export interface WireError {
  code: ErrorCode;
  message: string;
  data: { reason: string };
}

/** An error meant for its caller: `message` says what to do, and `reason` is stable enough to branch on. */
export class RpcError extends Error {
  constructor(
    readonly code: ErrorCode,
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }

  static fromWire({ code, message, data }: WireError): RpcError {
    return new RpcError(code, data.reason, message);
  }

  toWire(): WireError {
    return { code: this.code, message: this.message, data: { reason: this.reason } };
  }
}

export function failure(reason: string, message: string): RpcError {
  return new RpcError(ErrorCode.failed, reason, message);
}

export function refusal(reason: string, message: string): RpcError {
  return new RpcError(ErrorCode.refused, reason, message);
}

/** Whether permission was what stopped a call. */
export function isRefusal(error: unknown): boolean {
  return error instanceof RpcError && (error.code === ErrorCode.refused || error.code === ErrorCode.capabilityDisabled);
}

export function invalidParam(name: string, problem: string): RpcError {
  return new RpcError(ErrorCode.invalidParams, 'invalid_params', `Invalid params: ${name}: ${problem}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
