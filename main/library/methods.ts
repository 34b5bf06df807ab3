/** Each method's parameters and result, by name. The build fills this in from the tool table (build/types.js). */
export interface Methods {
  [name: string]: { params: object; result: unknown };
}
