import { existsSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { makeTempFolder, writeFiles } from '../../support/folders';

export const ROOT = join(import.meta.dirname, '../../..');

/** Chromium refuses to run as root with its own sandbox on. */
export const ROOT_SWITCHES = process.getuid?.() === 0 ? ['--no-sandbox'] : [];

const PASSED_ON =
  /^(PATH|PATHEXT|LANG|DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|SYSTEMROOT|COMSPEC|TEMP|TMP|TMPDIR)$/i;

/** A throw-away home folder, data folder and workspace, and an environment that knows of no other. */
export function makeMachine(files = {}) {
  const root = makeTempFolder('e2e');
  const home = writeFiles(join(root, 'home'), {
    '.gitconfig': '[user]\nname = Test Owner\nemail = owner@example.com\n',
  });
  const dataFolder = join(root, 'data');
  const inherited = Object.entries(process.env).filter(([name]) => PASSED_ON.test(name));
  return {
    root,
    home,
    dataFolder,
    workspace: writeFiles(join(home, 'project'), files),
    env: {
      ...Object.fromEntries(inherited),
      HOME: home,
      USERPROFILE: home,
      GANGWAY_HOME: dataFolder,
      GANGWAY_KEY_RING: 'off',
    },
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}

/** The first of these programs that is on the PATH. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

export const findChromium = () =>
  process.env.CHROMIUM_PATH ?? findProgram('chromium', 'chromium-browser', 'google-chrome');
