// The permission table of docs/security.md, as examples. Each example is a function of the `scene` and a fresh name.
// It gives a method, its parameters, and a way to tell from the outside whether the call took effect.
import { vi } from 'vitest';

const [allow, ask, refuse] = ['allow', 'ask', 'refuse'];
const succeeds = ({ failed }) => !failed;
const shows =
  (wanted) =>
  ({ text }) =>
    text.includes(wanted);

/** The file that it leaves says where it ran. */
const marking = (name) => `echo "at-\${GANGWAY_SANDBOX:-large}" > ${name}`;
const ranInside = (scene, name) => () => scene.ranAs(name, 'at-1\n');
const ranOutside = (scene, name) => () => scene.ranAs(name, 'at-large\n');
const ranWhereItsModeSays = (scene, name) => (scene.mode === 'full-access' ? ranOutside : ranInside)(scene, name);
/** For a call that returns before its command has run. */
const ifStarted = (hasRun) => async (outcome) =>
  outcome.failed ? hasRun() : vi.waitUntil(hasRun, { timeout: 30_000 });
const fetching = (url) => `/usr/bin/python3 -c "import urllib.request as r; print(r.urlopen('${url}').read())"`;

async function typing(scene, text, params) {
  const opened = await scene.prepare('terminal.open', params);
  return ['terminal.send', { id: /\bt-[\da-f]+/.exec(opened)[0], text }];
}

const reading = (path, wanted) => ['fs.read', { path }, shows(wanted)];
const writing = (scene, path) => ['fs.write', { path, content: 'new' }, () => scene.has(path)];

/** `answers` are for Read only, Auto and Full access. Approvals that are not about `kind` get a yes. */
export const ROWS = [
  {
    effect: 'Talk to the owner, and look at the machine',
    answers: [allow, allow, allow],
    examples: [
      () => ['agent.message', { text: 'Hello' }, succeeds],
      ...['sys.info', 'time.now', 'crypto.uuid', 'net.ip', 'env.list', 'proc.list'].map((method) => () => [
        method,
        {},
        succeeds,
      ]),
    ],
  },
  {
    effect: 'Read in the workspace',
    answers: [allow, allow, allow],
    examples: [
      () => reading('a.txt', 'plain words'),
      () => ['search.grep', { pattern: 'plain w' }, shows('plain words')],
      () => ['git.status', {}, shows('## main')],
    ],
  },
  {
    effect: 'Read, copy or move a secret file',
    answers: [ask, ask, allow],
    examples: [
      () => reading('.env', 'hush-4711'),
      (scene, name) => ['fs.copy', { from: '.env', to: name }, () => scene.has(name)],
      (scene, name) => ['fs.rename', { from: scene.put(`${name}.pem`), to: name }, () => scene.has(name)],
    ],
  },
  {
    effect: 'Write, delete, stage or commit',
    answers: [ask, allow, allow],
    examples: [
      writing,
      (scene, name) => ['fs.rm', { path: scene.put(name) }, () => !scene.has(name)],
      (scene, name) => ['git.add', { paths: scene.put(name) }, () => scene.git('ls-files', name) !== ''],
      (scene, name) => {
        scene.git('add', scene.put(name));
        return ['git.commit', { message: name }, () => scene.git('log', '-1', '--format=%s') === `${name}\n`];
      },
    ],
  },
  {
    effect: 'Write what runs later',
    answers: [ask, ask, allow],
    examples: [
      (scene, name) => writing(scene, `.git/hooks/${name}`),
      (scene, name) => writing(scene, `${name}/.envrc`),
    ],
  },
  {
    effect: 'A file tool outside the workspace',
    answers: [refuse, refuse, refuse],
    says: 'outside the workspace',
    examples: [() => reading('../home/diary.txt', 'dear diary'), (scene, name) => writing(scene, `link-out/${name}`)],
  },
  {
    effect: 'A read-only command',
    answers: [allow, allow, allow],
    examples: [() => ['shell.exec', { command: 'pwd && cat a.txt' }, shows('plain words')]],
  },
  {
    effect: 'Any other command',
    answers: [ask, allow, allow],
    examples: [
      (scene, name) => ['shell.exec', { command: marking(name) }, ranWhereItsModeSays(scene, name)],
      (scene, name) => ['job.start', { command: marking(name) }, ifStarted(ranWhereItsModeSays(scene, name))],
      (scene, name) => ['terminal.open', { command: marking(name) }, ifStarted(ranWhereItsModeSays(scene, name))],
      async (scene, name) => [...(await typing(scene, marking(name), {})), ranWhereItsModeSays(scene, name)],
    ],
  },
  {
    effect: 'A command that leaves the sandbox',
    answers: [ask, ask, allow],
    examples: [
      (scene, name) => ['shell.exec', { command: marking(name), sandbox: false }, ranOutside(scene, name)],
      (scene, name) => ['job.start', { command: marking(name), sandbox: false }, ifStarted(ranOutside(scene, name))],
      async (scene, name) => [...(await typing(scene, marking(name), { sandbox: false })), ranOutside(scene, name)],
      async (scene, name) => [
        'terminal.send',
        { id: await scene.shareTerminal(), text: marking(name) },
        ranOutside(scene, name),
      ],
    ],
  },
  {
    effect: 'A network host',
    kind: 'network',
    answers: [ask, ask, allow],
    examples: [
      (scene, name) => ['net.http', { url: `${scene.site.url}/${name}` }, () => scene.wasFetched(name)],
      (scene, name) => ['shell.exec', { command: fetching(`${scene.site.url}/${name}`) }, () => scene.wasFetched(name)],
      () => ['net.dns', { hostname: 'localhost' }, shows('127.0.0.1')],
      () => ['net.ping', { host: '127.0.0.1', count: 1 }, succeeds],
    ],
  },
  {
    effect: "Signal the owner's process, or use the clipboard",
    answers: [ask, ask, allow],
    examples: [
      (scene) => ['proc.kill', { pid: scene.ownersProcess, signal: 'SIGCONT' }, shows('"killed":true')],
      // The host has no display, so reaching for the clipboard is as far as these can get.
      () => ['clip.read', {}, shows('cannot be reached')],
      () => ['clip.write', { content: 'new' }, shows('cannot be reached')],
    ],
  },
  {
    effect: "Gangway's data folder and owner port",
    answers: [refuse, refuse, refuse],
    says: 'closed to agents',
    examples: [
      (scene) => reading(`${scene.dataFolder}/host.json`, 'address'),
      (scene) => ['shell.exec', { command: `cat ${scene.dataFolder}/host.json` }, shows('address')],
      (scene) => ['net.http', { url: scene.panel }, succeeds],
    ],
  },
];

export const ROWS_WITHOUT_SANDBOX = [
  ROWS.find(({ effect }) => effect === 'A read-only command'),
  {
    effect: 'Any other command, where there is no sandbox',
    answers: [ask, ask, allow],
    examples: [
      (scene, name) => ['shell.exec', { command: marking(name) }, ranOutside(scene, name)],
      (scene, name) => ['job.start', { command: marking(name) }, ifStarted(ranOutside(scene, name))],
      async (scene, name) => [...(await typing(scene, marking(name), {})), ranOutside(scene, name)],
    ],
  },
];

export const ROWS_UNDER_CEILINGS = [
  {
    effect: 'A command or a change, with both switched off',
    answers: [refuse, refuse, refuse],
    says: 'switched off',
    examples: [
      writing,
      () => ['shell.exec', { command: 'cat a.txt' }, shows('plain words')],
      () => ['job.start', { command: 'cat a.txt' }, succeeds],
      () => ['terminal.open', {}, succeeds],
      (scene, name) => ['git.add', { paths: scene.put(name) }, () => scene.git('ls-files', name) !== ''],
      (scene) => ['proc.kill', { pid: scene.ownersProcess, signal: 'SIGCONT' }, succeeds],
    ],
  },
];
