import { expect, test } from 'vitest';
import { seatbeltProfile } from '../../main/os/sandbox/seatbelt-profile';

const WORK = '/Users/a/work") (allow default';
const DATA = '/Users/a/Library/Application Support/gangway';
const { text, parameters } = seatbeltProfile(
  {
    home: '/Users/a',
    dataFolder: DATA,
    own: `${DATA}/sandbox/own`,
    cache: `${DATA}/sandbox/cache`,
    readable: ['/Users/a/.nvm'],
    folders: [
      { path: WORK, writable: true },
      { path: '/Users/a/top', writable: false },
    ],
    covers: [
      { kind: 'hidden', path: `${WORK}/.env`, standIn: 'hidden' },
      { kind: 'frozen', path: `${WORK}/.git/hooks` },
    ],
  },
  5000,
);

/** Reads the profile's path rules as Seatbelt does: the last one that matches decides. */
function allows(operation, path) {
  const rules = [...text.matchAll(/^\((allow|deny) ([^(]+) \((subpath|literal) \(param "(\w+)"\)\)\)$/gm)];
  const last = rules.findLast(([, , operations, filter, name]) => {
    const reaches = path === parameters[name] || (filter === 'subpath' && path.startsWith(`${parameters[name]}/`));
    return reaches && operations.split(' ').some((named) => operation.startsWith(named.replace('*', '')));
  });
  return last?.[1] === 'allow';
}

test.each([
  [`${WORK}/a.txt`, true, true],
  [`${WORK}/.env`, false, false],
  [`${WORK}/.git/hooks/pre-commit`, true, false],
  ['/Users/a/top/b.txt', true, false],
  ['/Users/a/.nvm/bin/node', true, false],
  ['/Users/a/.ssh/id_ed25519', false, false],
  [`${DATA}/gangway.db`, false, false],
  [`${DATA}/sandbox/cache/npm`, true, true],
])("macOS's profile for %s: read %s, write %s", (path, read, write) => {
  expect([allows('file-read-data', path), allows('file-write-data', path)]).toEqual([read, write]);
});

test('no path is in its text, and the proxy is the only way out', () => {
  expect(text).not.toContain('/Users');
  expect(text.match(/.*network-outbound.*/g)).toEqual(['(allow network-outbound (remote ip "localhost:5000"))']);
});
