import fs from 'node:fs';
import { mayBeSlow } from './mounts';

type Soon<Value> = Value | Promise<Value>;

/** The file calls that tools make. Await each one: it may have been answered already. */
export interface Disk {
  realpath(path: string): Soon<string>;
  readlink(path: string): Soon<string>;
  lstat(path: string): Soon<fs.Stats>;
  readdir(path: string): Soon<fs.Dirent[]>;
}

// On a local disk a direct call is ten times quicker than a trip through the thread pool.
const direct: Disk = {
  realpath: (path) => fs.realpathSync.native(path),
  readlink: (path) => fs.readlinkSync(path),
  lstat: (path) => fs.lstatSync(path),
  readdir: (path) => fs.readdirSync(path, { withFileTypes: true }),
};

const pooled: Disk = {
  realpath: (path) => fs.promises.realpath(path),
  readlink: (path) => fs.promises.readlink(path),
  lstat: (path) => fs.promises.lstat(path),
  readdir: (path) => fs.promises.readdir(path, { withFileTypes: true }),
};

/** Direct calls where they cannot freeze the host, and the thread pool where they could. */
export function diskAt(path: string): Disk {
  return mayBeSlow(path) ? pooled : direct;
}
