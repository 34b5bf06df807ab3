// `npm run bench`: Gangway against its peers and the floors, in one run. docs/performance.md has the options.
import { join } from 'node:path';
import { bundleOwnCode, findElectron, installAndBuild, root, run } from './checkout.js';

installAndBuild();
const program = join(root, 'node_modules/.cache/gangway-bench.mjs');
// Each of its files finds the project as if it lay among the cases.
await bundleOwnCode('test/bench/main.ts', program, {
  'import.meta.dirname': JSON.stringify(join(root, 'test/bench/cases')),
});

const args = [program, ...process.argv.slice(2)];
if (run(process.execPath, [...args, '--install']) !== 0) process.exit(1);
// Some peers call home when they start, so the run itself has no network but its own loopback.
const offline = ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'];
const desktop = findElectron() ? [join(root, 'build/with-desktop')] : [];
process.exit(run('bwrap', [...offline, ...desktop, process.execPath, ...args]));
