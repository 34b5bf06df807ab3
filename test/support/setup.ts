import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, onTestFinished } from 'vitest';
import { cleanUpThrough } from './ending';

cleanUpThrough(onTestFinished);
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20270102) });

// Whatever a test starts sees a throw-away home folder, never the real one.
const home = realpathSync(mkdtempSync(join(tmpdir(), 'gangway-home-')));
writeFileSync(
  join(home, '.gitconfig'),
  '[user]\nname = Test Owner\nemail = owner@example.com\n[init]\ndefaultBranch = main\n',
);
for (const name of Object.keys(process.env)) {
  if (
    /^(XDG_(CONFIG|DATA|STATE|CACHE)_HOME|GANGWAY_.*|GIT_.*|.*_API_KEY|(HTTPS?|NO)_PROXY|ZDOTDIR|BASH_ENV)$/i.test(name)
  )
    delete process.env[name];
}
Object.assign(process.env, {
  HOME: home,
  USERPROFILE: home,
  GANGWAY_HOME: join(home, 'gangway-data'),
  GANGWAY_KEY_RING: 'off',
});

afterAll(() => rmSync(home, { recursive: true, force: true }));
