// Loaded into a host that has --expose-gc. On SIGUSR2 it says how much is in use once the garbage has gone.
let asked = 0;
process.on('SIGUSR2', () => {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  process.stdout.write(`Heap ${asked++}: ${((heapUsed + external) / 2 ** 20).toFixed(1)} MB\n`);
});
