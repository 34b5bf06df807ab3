// The floor in the tray app's place: in a thread of Electron.
import { Worker } from 'node:worker_threads';

export const thread = new Worker(new URL('floor.js', import.meta.url), { argv: process.argv.slice(-2), execArgv: [] });
