// Builds everything into dist/. `node build/bundle.js main` skips the window, for a quicker turn on the host.
import { copyFile, cp, rm } from 'node:fs/promises';
import { createRequire, isBuiltin } from 'node:module';
import { join } from 'node:path';
import { build } from 'rolldown';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');
const require = createRequire(import.meta.url);

// These hold binaries that they find by their own path, so they stay in node_modules. All else is bundled.
const UNBUNDLED = [
  'electron',
  'node-pty',
  '@vscode/ripgrep',
  '@parcel/watcher',
  'node-notifier',
  'clipboardy',
  // Not installed: ink loads it only for its own developers.
  'react-devtools-core',
  '@napi-rs/keyring',
  'bufferutil',
];
// Not installed, and ws would look for it at every start.
const WITHOUT_WS_ADDON = { 'process.env.WS_NO_UTF_8_VALIDATE': 'true' };
// Importing one of Node's own modules reads all of its exports, and so loads the parts that Node had meant to put off.
const BUILT_IN = '\0built-in:';
const lazyBuiltIns = {
  name: 'lazy-built-ins',
  // The bundler's own helpers, which these stand-ins need, import node:module.
  resolveId: (id) => (isBuiltin(id) && id !== 'node:module' ? BUILT_IN + id.replace('node:', '') : null),
  load: (id) =>
    id.startsWith(BUILT_IN) ? `module.exports = process.getBuiltinModule('node:${id.slice(BUILT_IN.length)}');` : null,
};
const common = {
  cwd: root,
  platform: 'node',
  external: UNBUNDLED,
  transform: { target: 'node26', define: { 'process.env.NODE_ENV': '"production"', ...WITHOUT_WS_ADDON } },
  resolve: {
    alias: {
      'is-in-ci': join(root, 'main/cli/tui/not-in-ci.ts'),
      // Its default entry hides its imports from a bundler.
      'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    },
  },
  logLevel: 'warn',
  checks: { pluginTimings: false, ineffectiveDynamicImport: false, eval: false },
};
// Names are kept, for stack traces.
const minify = { compress: true, mangle: false };

/** One chunk for all that these files import at once. Left alone it would be some ninety, each costing 0.5 ms to load. */
function chunkFor(name, ...files) {
  let modules;
  const collect = (graph) => {
    modules = new Set(files.map((file) => join(root, file)));
    for (const id of modules) for (const next of graph.getModuleInfo(id)?.importedIds ?? []) modules.add(next);
    return modules;
  };
  return { name: (id, graph) => ((modules ?? collect(graph)).has(id) ? name : null) };
}

async function buildMain() {
  const outdir = join(dist, 'main');
  await rm(outdir, { recursive: true, force: true });
  // Every other lazy import becomes a chunk that start-up never reads.
  const groups = [
    chunkFor('attach', 'main/cli/attach.ts', 'main/cli/output.ts', 'main/cli/program.ts'),
    chunkFor('host', 'main/host.ts', 'main/cli/commands/start.ts'),
    chunkFor('tools', 'main/tools/index.ts'),
  ];
  const inputs = [
    {
      cli: 'main/cli/entry.ts',
      desktop: 'main/desktop/entry.ts',
      'host-thread': 'main/desktop/thread/entry.ts',
      index: 'main/index.ts',
    },
    { sandbox: 'main/os/sandbox/entry.ts' },
    { spawner: 'main/os/spawner/entry.ts' },
    { parser: 'main/doors/parser-entry.ts' },
    { markdown: 'main/tools/web/markdown-entry.ts' },
  ];
  for (const input of inputs) {
    const output = { dir: outdir, minify, charset: 'ascii', codeSplitting: input.cli ? { groups } : false };
    await build({ ...common, input, plugins: [lazyBuiltIns], preserveEntrySignatures: 'allow-extension', output });
  }
  for (const wasm of ['web-tree-sitter/web-tree-sitter.wasm', 'tree-sitter-bash/tree-sitter-bash.wasm']) {
    await copyFile(require.resolve(wasm), join(outdir, wasm.split('/')[1]));
  }
}

// A sandboxed window can load only a single CommonJS file.
async function buildPreload() {
  await build({
    ...common,
    input: 'preload/index.ts',
    output: { file: join(dist, 'preload/index.cjs'), format: 'cjs' },
  });
  await cp(join(root, 'build/icons/app'), join(dist, 'icons'), { recursive: true });
}

async function buildWindow() {
  const vite = await import('vite');
  await vite.build({ configFile: join(root, 'build/vite.config.js') });
}

await Promise.all([buildMain(), buildPreload(), process.argv[2] === 'main' || buildWindow()]);
