import { createRequire } from 'node:module';

/** MCP's reference server, on standard input and output. */
export const EVERYTHING = {
  command: process.execPath,
  args: [createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js')],
};
