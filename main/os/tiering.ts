// Until then it would spend time on code that runs once, and a changed flag voids Node's cache of its own code.
const STARTED_MS = 500;

/**
 * Node 20 optimises a function after some thousands of calls, which is a day's work for an agent. This makes it some
 * hundreds, for the whole process, so it is not for the library to call. Later versions have a quicker compiler for that.
 */
export function optimiseSooner(): void {
  if (process.versions.v8.startsWith('11.'))
    setTimeout(
      () => process.getBuiltinModule('node:v8').setFlagsFromString('--interrupt-budget=10000'),
      STARTED_MS,
    ).unref();
}
