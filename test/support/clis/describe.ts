import { describe } from 'vitest';
import { isInstalled } from './pinned.js';

/** A suite that needs pinned programs. Where they are absent it is named as not run. */
export function describeWith(peers, title, body) {
  if (process.platform === 'linux' && peers.every(isInstalled)) return describe(title, body);
  process.stderr.write(`Not run: ${title}. It needs Linux, bubblewrap and "node build/install-test-clis.js".\n`);
  return describe.skip(title, body);
}
