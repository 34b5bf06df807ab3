/** Await it: it may be there already. */
export type Soon<Value> = Value | Promise<Value>;
