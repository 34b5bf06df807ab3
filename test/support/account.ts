import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './cli';
import { makeTempFolder } from './folders';
import { copyNode } from './node';

export const IS_ROOT = process.getuid() === 0;
const NOBODY = 65_534;

/** Whoever runs the tests. `prefix` goes before a command, and `give` hands a folder over. */
export function ownAccount() {
  return { prefix: [], cli: [process.execPath, join(ROOT, 'dist/main/cli.js')], give() {}, remove() {} };
}

/** An account without privileges. Root lends it a copy of the program, since the checkout may be out of its reach. */
export function ordinaryAccount() {
  if (!IS_ROOT) return ownAccount();
  const copy = makeTempFolder('app');
  chmodSync(copy, 0o755);
  const { packages } = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'));
  const needed = Object.keys(packages).filter((path) => path && !packages[path].dev && existsSync(join(ROOT, path)));
  const filter = (path) => !/\/(win32|darwin)-[^/]+$/.test(path);
  for (const path of ['dist', 'package.json', ...needed])
    cpSync(join(ROOT, path), join(copy, path), { recursive: true, filter });
  const prefix = ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'];
  return {
    prefix,
    cli: [...prefix, copyNode(copy), join(copy, 'dist/main/cli.js')],
    give: (folder) => execFileSync('chown', ['-hR', `--from=0`, `${NOBODY}:${NOBODY}`, folder]),
    remove: () => rmSync(copy, { recursive: true }),
  };
}
