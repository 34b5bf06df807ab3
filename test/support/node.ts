import { copyFileSync, cpSync, mkdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

/** Some builds of Node, such as conda's, are a small program and libraries in this folder. */
export const NODE_LIBRARIES = join(process.execPath, '../../lib');

/** Puts a working copy of this Node in `folder`, and gives its path. */
export function copyNode(folder) {
  const program = join(folder, 'bin/node');
  cpSync(process.execPath, program);
  mkdirSync(join(folder, 'lib'));
  for (const path of process.report.getReport().sharedObjects) {
    if (resolve(dirname(path)) === NODE_LIBRARIES) copyFileSync(path, join(folder, 'lib', basename(path)));
  }
  return program;
}
