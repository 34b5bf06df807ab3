// Loaded into a program. When it has nothing more to wait for, this names the timers, sockets, watchers and children
// that are still open but were told not to keep it alive.
import { createHook } from 'node:async_hooks';

const HANDLES = /^(Timeout|TCPWRAP|TCPSERVERWRAP|PIPEWRAP|PIPESERVERWRAP|PROCESSWRAP|FSEVENTWRAP|TLSWRAP)$/;
// Node's own, for the whole process: the pool behind `fetch`, and the cache of the Date header.
const NODES = /internal\/deps\/undici|utcDate/;
const open = new Map();

// Opened first, since they are the program's own.
void [process.stdin, process.stdout, process.stderr];
Error.stackTraceLimit = 30;
createHook({
  init(id, type) {
    if (HANDLES.test(type)) open.set(id, `${type} ${new Error('was opened').stack}`);
  },
  destroy: (id) => open.delete(id),
}).enable();

// One more turn, in which the last closings are reported.
process.once('beforeExit', () =>
  setImmediate(() =>
    process.stdout.write(`Left open: ${JSON.stringify([...open.values()].filter((one) => !NODES.test(one)))}\n`),
  ),
);
