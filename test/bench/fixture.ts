import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const RARE = 'quokkaHandler';
export const COMMON = 'return';
const WORDS = 'const let value index result await items filter length state config parse request buffer'.split(' ');

/** Code-like text, with the quotes, tabs and line ends that JSON has to escape. */
function source(random, bytes) {
  const word = () => WORDS[Math.floor(random() * WORDS.length)];
  let text = '';
  while (text.length < bytes)
    text += random() < 0.1 ? `\t${COMMON} ${word()};\n` : `\t${word()} ${word()} = ${word()}.${word()}("${word()}");\n`;
  return `${text.slice(0, bytes - 1)}\n`;
}

/** A git repository of 25,000 files for each step of `scale`. The same seed gives the same one. */
export function makeProject(folder, { scale, seed }) {
  let state = seed;
  const random = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
  const write = (path, text) => writeFileSync(join(folder, path), text);
  const text = source(random, 1024 * 1024);
  for (let index = 0; index < 500 * scale; index++) {
    const inner = `src/area${Math.floor(index / 20)}/part${index % 20}`;
    mkdirSync(join(folder, inner), { recursive: true });
    for (let file = 0; file < 50; file++) {
      const start = text.indexOf('\n', Math.floor(random() * (text.length - 8000))) + 1;
      const body = text.slice(start, text.indexOf('\n', start + 500 + Math.floor(random() * 4000)) + 1);
      const isRare = file === 7 && index % (50 * scale) === 0;
      write(
        `${inner}/${isRare ? 'widget' : 'module'}${file}.ts`,
        `// ${index}/${file}\n${body}${isRare ? `${RARE}();\n` : ''}`,
      );
    }
  }
  for (const name of ['flat', 'data']) mkdirSync(join(folder, name));
  for (let file = 0; file < 1000 * scale; file++) write(`flat/note${file}.txt`, text.slice(0, 1 + (file % 900)));
  write('.gitignore', 'data\n');
  write('data/4k.txt', source(random, 4096));
  write('data/1m.txt', text);
  write('data/3m.txt', text.repeat(3));
  write('data/50m.txt', `${text.repeat(50)}the last line\n`);
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args], {
      cwd: folder,
    });
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git('commit', '-qm', 'Start');
  write('src/area0/part0/module0.ts', '// changed\n');
}
