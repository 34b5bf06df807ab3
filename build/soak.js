// `npm run soak`: the tests in test/soak at full size, one at a time, with their figures. Arguments choose among the files.
import { installAndBuild, run } from './checkout.js';

const filters = process.argv.slice(2).map((name) => `test/soak/${name}`);
const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--no-file-parallelism', '--testTimeout=600000'];

installAndBuild();
const env = { ...process.env, SOAK: 'full' };
process.exit(run(process.execPath, [...vitest, ...(filters.length > 0 ? filters : ['test/soak/'])], { env }));
