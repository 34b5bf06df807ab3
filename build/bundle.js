// Builds everything into dist/. `node build/bundle.js main` skips the window, for a quicker turn on the host.
import { copyFile, cp, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');
const require = createRequire(import.meta.url);

// These hold binaries that they find by their own path, so they stay in node_modules. All else is bundled.
const UNBUNDLED = [
  'electron',
  'node-pty',
  '@photostructure/sqlite',
  '@vscode/ripgrep',
  '@parcel/watcher',
  'node-notifier',
  'clipboardy',
  // Not installed: ink loads it only for its own developers.
  'react-devtools-core',
  '@napi-rs/keyring',
];
const common = { absWorkingDir: root, bundle: true, platform: 'node', target: 'node20', external: UNBUNDLED };

async function buildMain() {
  const outdir = join(dist, 'main');
  await rm(outdir, { recursive: true, force: true });
  await build({
    ...common,
    entryPoints: {
      cli: 'main/cli/entry.ts',
      desktop: 'main/desktop/entry.ts',
      index: 'main/index.ts',
      markdown: 'main/tools/web/markdown-entry.ts',
      sandbox: 'main/os/sandbox/entry.ts',
      spawner: 'main/os/spawner/entry.ts',
    },
    outdir,
    format: 'esm',
    // Each lazy import becomes a chunk that start-up never reads.
    splitting: true,
    define: { 'process.env.NODE_ENV': '"production"' },
    alias: {
      'is-in-ci': './main/cli/tui/not-in-ci.ts',
      // Its default entry hides its imports from a bundler.
      'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    },
    minifySyntax: true,
    minifyWhitespace: true,
    // Bundled CommonJS libraries call require() for Node's own modules.
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
  });
  for (const wasm of ['web-tree-sitter/web-tree-sitter.wasm', 'tree-sitter-bash/tree-sitter-bash.wasm']) {
    await copyFile(require.resolve(wasm), join(outdir, wasm.split('/')[1]));
  }
}

// A sandboxed window can load only a single CommonJS file.
async function buildPreload() {
  await build({
    ...common,
    entryPoints: ['preload/index.ts'],
    outfile: join(dist, 'preload/index.cjs'),
    format: 'cjs',
  });
  await cp(join(root, 'build/icons/app'), join(dist, 'icons'), { recursive: true });
}

async function buildWindow() {
  const vite = await import('vite');
  await vite.build({ configFile: join(root, 'build/vite.config.js') });
}

await Promise.all([buildMain(), buildPreload(), process.argv[2] === 'main' || buildWindow()]);
