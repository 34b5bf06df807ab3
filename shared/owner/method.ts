import { z } from 'zod';

/** Parameters are checked at run time. Results come from our own host, so `result` is only a type. */
export interface MethodContract<Params extends z.ZodType, Result> {
  params: Params;
  result?(): Result;
}

export const none = z.object({});

/** Curried so that the result type is given while the parameter type is inferred. */
export function method<Result = void>() {
  return <Params extends z.ZodType>(params: Params): MethodContract<Params, Result> => ({ params });
}
