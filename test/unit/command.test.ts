import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { commandEffects } from '../../main/core/command/effects';
import { launchedProgram } from '../../main/core/command/launches';
import { parseOwnerRule } from '../../main/core/command/owner-rule';
import { commandIsCovered, rulesForCommand } from '../../main/core/command/rules';
import { parsePlainScript } from '../../main/core/command/script';
import { Workspace } from '../../main/core/workspace';
import { COMMAND_SHELL } from '../../main/os/shell';
import { makeTempFolder, writeFiles } from '../support/folders';
import { runs } from '../support/fuzz';

const root = writeFiles(makeTempFolder(), {
  'work/a.txt': 'one\ntwo\n',
  'work/b c.txt': 'three\n',
  'work/.env': 'KEY=LEAKED\n',
  'work/src/x.ts': 'x\n',
  'work/src/deep/y.ts': 'y\n',
  'work/keys/server.pem': 'LEAKED\n',
  'work/odd/-o': '',
  'work/odd/z': '',
  'work/bin/ls': '',
  'out/a.txt': 'LEAKED\n',
  'out/LEAKED': '',
  'out/inner/LEAKED': '',
  'state/settings.json': 'LEAKED',
});
const work = join(root, 'work');
symlinkSync('../out/inner', join(work, 'away'));
symlinkSync('.env', join(work, 'alias'));
symlinkSync('src/deep', join(work, 'near'));
symlinkSync('../../out/a.txt', join(work, 'src/link.md'));
execFileSync('mkfifo', [join(work, 'odd/pipe')]);
chmodSync(join(work, 'bin/ls'), 0o755);
afterAll(() => rmSync(root, { recursive: true }));

const workspace = new Workspace(work, [], join(root, 'state'));
const env = { PATH: '/usr/bin:/bin', HOME: join(root, 'out') };
const effectsOf = (text, more) =>
  commandEffects({ text, cwd: workspace.placeOf(work), overlay: {}, env, workspace, ...more });
const judge = async (text, more) => (await effectsOf(text, more)).find(({ kind }) => kind === 'command');
const lines = (text) => text.trim().split(/\n\s*/);
const bash = (text) => spawnSync(COMMAND_SHELL, ['--norc', '-c', '--', text], { cwd: work, env, encoding: 'utf8' });

describe('read-only commands', () => {
  test.each([
    ...lines(String.raw`
      ls -la
      whoami && pwd
      echo hi # greeting
      cat a.txt 'b c.txt' b\ c.txt missing | sort -r | uniq -c | head -n 5
      ls -l .env 2>&1 >/dev/null || true
      wc -l *.txt src/*.ts
      wc -l <a.txt
      grep -rn "two$" src --include=*.ts
      grep -e /etc a.txt
      find . -name '*.ts' -not -path './x/*'
      sed -n 1,2p a.txt
      cd src && cat x.ts ../a.txt
      cat near/../x.ts
      cat ${work}/a.txt`),
    'echo a\n\necho "b\nc" \\\n  d\n',
  ])('%s is one', async (text) => expect((await judge(text)).readOnly).toBe(true));

  test.each([
    ...lines(String.raw`
      cat .env
      cat alias
      cat .e*
      cat keys/*
      cat <.env
      cat ../out/a.txt
      cat away/../a.txt
      cat ../out/../work/a.txt
      cat src/*.md
      cat ~/a.txt
      cat {..,.}/out/a.txt
      cat odd/pipe
      ls away
      ls ..
      ls -RL
      grep -r KEY
      grep -R x src
      grep -f ../out/a.txt a.txt
      grep x a.txt -e ../out/a.txt
      diff keys src
      cd odd && sort *
      cd near && cd .. && cat .env
      cd src; cat ../a.txt
      cd src | cat .env
      sort -o a.txt a.txt
      sort --out=x a.txt
      uniq a.txt x
      uniq *.txt
      sed -n 1wx a.txt
      sed -i 1p a.txt
      find . -delete
      find . -exec touch x ';'
      tail -f a.txt
      date 0101
      printf -v PATH bin; ls
      echo {PATH}>/dev/null; ls
      echo hi >x
      echo hi >&x
      echo hi >/dev/null && cat >/dev/null .env
      echo $HOME
      echo "$(touch x)"
      A=1 ls
      ./bin/ls
      git status
      ls &
      ls &&
      constructor`),
    'echo a\n\\touch x',
    'echo a\r#; touch x',
    'cat .e\\\nnv',
    'echo \\ #; touch x',
  ])('%s is not', async (text) => expect((await judge(text)).readOnly).toBe(false));

  test('the environment can void it', async () => {
    for (const PATH of [`${work}/bin:/bin`, `${work}/not-yet:/bin`, ':/bin', 'bin:/bin']) {
      expect((await judge('ls', { env: { PATH } })).readOnly, PATH).toBe(false);
    }
    expect((await judge('ls', { env: { PATH: `/bin:${work}/bin` } })).readOnly).toBe(true);
    expect((await judge('echo', { env: { ...env, BASH_ENV: `${work}/rc` } })).readOnly).toBe(false);
    expect((await judge('ls', { env: { ...env, 'BASH_FUNC_ls%%': '() { :; }' } })).readOnly).toBe(false);
    expect(await judge('ls', { overlay: { A: '1' } })).toMatchObject({ readOnly: false, parts: null });
  });

  test('very long or tangled text is simply not proven', async () => {
    for (const text of ['$('.repeat(8000), 'a <<E '.repeat(2000), 'echo a && '.repeat(9000), '"${'.repeat(5000)]) {
      expect(await judge(text)).toMatchObject({ readOnly: false, parts: null });
    }
    expect((await judge('echo hi')).readOnly).toBe(true);
  });
});

describe('against real bash', () => {
  test('a plain script has the words that bash gives it', async () => {
    const piece = fc.constantFrom(
      ...String.raw`a b 1 2 é = : , .. ' " '' "" \ \\ # ~ { } ! $ ] - ; && | < > & 2>&1`.split(' '),
    );
    const blank = fc.constantFrom(' ', ' ', '\t', '\n', '\r', '\\\n', '\u00A0', '\f', ';w ', '\nw ', ' "a b" ');
    const show = `w() { printf '%s\\0' w "$@" END; }\n`;
    let compared = 0;
    await fc.assert(
      fc.property(fc.array(fc.oneof(piece, piece, blank), { maxLength: 9 }), async (pieces) => {
        const text = `w ${pieces.join('')}`;
        const script = await parsePlainScript(text);
        if (
          !script?.every(
            ({ program, inputs, after }) => program === 'w' && !inputs.length && after !== '|' && after !== '||',
          )
        )
          return;
        if (text.includes('>&') && !text.includes('2>&1')) return;
        compared++;
        const words = script.flatMap(({ args }) => ['w', ...args.map((word) => word.text), 'END']);
        expect(
          bash(show + text)
            .stdout.split('\0')
            .slice(0, -1),
        ).toEqual(words);
      }),
      { numRuns: runs(500) },
    );
    expect(compared).toBeGreaterThan(100);
  });
});

describe('the data folder', () => {
  const names = async (text, more) => (await effectsOf(text, more)).some(({ area }) => area === 'private');

  test('is noticed however it is spelled', async () => {
    for (const text of [
      `cat ${root}/state/settings.json`,
      `python3 -c "open('${root}/state/x')"`,
      'x --in=../state/db',
    ]) {
      expect(await names(text), text).toBe(true);
    }
    const atHome = { workspace: new Workspace(work, [], join(homedir(), 'App Data/gangway')) };
    for (const text of ['ls ~/App\\ Data/gangway', 'rm "$HOME/App Data/gangway/x"', 'ls ~/"App Data"/gangway']) {
      expect(await names(text, atHome), text).toBe(true);
    }
  });

  test('is not confused with similar names', async () => {
    for (const text of [`ls ${root}/statement`, 'cat state/x', 'echo state'])
      expect(await names(text), text).toBe(false);
  });

  test('is not walked into when it lies in the workspace', async () => {
    writeFileSync(join(work, 'src/deep/db'), '');
    const inside = { workspace: new Workspace(work, [], join(work, 'src/deep')) };
    for (const text of ['find', 'grep -r x src', 'cat src/*/db'])
      expect((await judge(text, inside)).readOnly).toBe(false);
  });
});

describe('rules', () => {
  const always = async (text) => rulesForCommand(await judge(text));
  const covers = async (rules, text, more) => commandIsCovered(await judge(text, more), rules);

  test('a project task is saved as a prefix, and anything else exactly', async () => {
    expect(await always('cd src && npm run build -- --watch 2>&1 | tail -5')).toEqual([
      { kind: 'command-prefix', words: ['npm', 'run', 'build'] },
    ]);
    for (const text of ['rm -rf x', 'npm install x', 'npm run', 'make -f x', 'python3 x.py', 'npm test && rm x']) {
      expect(await always(text)).toEqual([{ kind: 'command-exact', text, cwd: work, env: {} }]);
    }
  });

  test('do not over-grant', async () => {
    const rules = await always('export A=1 && npm test');
    expect(await covers(rules, 'export A=1 && npm test')).toBe(true);
    expect(await covers(rules, 'export A=1 && touch x')).toBe(false);
    expect(await covers(rules, 'export A=1 && npm test', { overlay: { B: '1' } })).toBe(false);
  });

  test('do not leak', async () => {
    const rules = ['echo', 'npm test', 'ln', 'bash', 'env', 'find'].map((words) => ({
      kind: 'command-prefix',
      words: words.split(' '),
    }));
    expect(await covers(rules, `"npm" test -- -t 'a b'; echo done`)).toBe(true);
    const others = lines(String.raw`
      echo $(touch x)
      npm testing
      npm test; touch x
      npm test >x
      npm test <a.txt
      npm test .env
      A=1 npm test
      cd .. && npm test
      ln -s ../out/a.txt x && cat x
      bash -c 'npm test'
      env npm test
      find . -exec rm {} +
      npm test "`);
    for (const text of [...others, 'echo a\ntouch x']) expect(await covers(rules, text), text).toBe(false);
    expect(await covers(rules, 'npm test', { overlay: { PATH: 'bin' } })).toBe(false);
    expect(await covers(rules, 'npm test', { stdin: 'x' })).toBe(false);
  });

  test('what "always" saves covers the command, once stored', async () => {
    const word = fc.constantFrom(...'npm test run make x && | ; $A "a b" >x * ls'.split(' '));
    await fc.assert(
      fc.property(fc.array(word, { minLength: 1, maxLength: 6 }), async (words) => {
        const text = words.join(' ');
        expect(await covers(JSON.parse(JSON.stringify(await always(text))), text)).toBe(true);
        expect(await covers([], text)).toBe(false);
      }),
    );
  });

  test("an owner's rule is read, or refused with the cause", async () => {
    for (const typed of ['Bash(npm test:*)', ' bash(npm  "test" *)\r\n']) {
      expect(await parseOwnerRule(typed, work)).toEqual({ kind: 'command-prefix', words: ['npm', 'test'] });
    }
    const exact = [await parseOwnerRule('Bash(touch x)', work)];
    expect([await covers(exact, 'touch x'), await covers(exact, 'touch x y')]).toEqual([true, false]);
    const causes = {
      'Read(x)': 'write a rule as',
      'Bash(*)': 'name a program',
      'Bash(git * main)': 'come last',
      'Bash(a && b:*)': 'one command',
      'Bash(sudo:*)': 'can run anything',
    };
    for (const [typed, cause] of Object.entries(causes))
      await expect(parseOwnerRule(typed, work)).rejects.toThrow(cause);
  });
});

test.each([
  ['codex exec "fix it"', 'codex'],
  ['cd x && A=1 /usr/local/bin/claude -p "$PROMPT" >out', 'claude'],
  ['sudo -u me env A=1 timeout 5m codex', 'codex'],
  ['npx -y @anthropic-ai/claude-code@latest', 'claude'],
  ['pnpm dlx @openai/codex', 'codex'],
  [`bash -lc 'A=1 codex exec'`, 'codex'],
  ['echo "$(claude -p hi)"', 'claude'],
  ['find . -exec codex {} +', 'codex'],
  ['which codex; command -v claude', undefined],
  ['rg codex docs/ | xargs grep claude', undefined],
  ['npm install @openai/codex', undefined],
])('%s launches %s', async (text, program) => expect(await launchedProgram(text, ['claude', 'codex'])).toBe(program));
