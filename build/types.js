// Writes the library's declarations to dist/types, with each method's types taken from the tool table.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compile } from 'json-schema-to-typescript';
import { bundleOwnCode, root } from './checkout.js';

const types = join(root, 'dist/types');

const tsc = (...args) =>
  spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', ...args], { cwd: root, encoding: 'utf8' });

/** The compiler declares as much of the host as it can. Only what the library's own types reach must be whole. */
function declareLibrary() {
  tsc('-p', 'build/tsconfig.types.json');
  const entry = join(types, 'main/index.d.ts');
  const { status, stdout } = tsc('--ignoreConfig', '--noEmit', '--listFiles', '--types', 'node', entry);
  if (status !== 0) throw new Error(stdout);
  const reached = stdout.split(/\r?\n/).filter((path) => join(path).startsWith(types));
  const kept = reached.map((path) => [path, readFileSync(path)]);
  rmSync(types, { recursive: true });
  for (const [path, content] of kept) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}

async function loadTools() {
  const outfile = join(types, 'tools.mjs');
  await bundleOwnCode('main/tools/index.ts', outfile);
  const { TOOLS } = await import(pathToFileURL(outfile));
  rmSync(outfile);
  return TOOLS;
}

function methodsSchema(tools) {
  const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
  const schemaOf = (type, io) => type.toJSONSchema({ io, target: 'draft-7', unrepresentable: 'any' });
  const methods = tools.map(({ name, description, params, result }) => [
    name,
    { description, ...object({ params: schemaOf(params, 'input'), result: schemaOf(result, 'output') }) },
  ]);
  return object(Object.fromEntries(methods));
}

rmSync(types, { recursive: true, force: true });
declareLibrary();
// Declared as CommonJS, which both `import` and `require` can read, and whose imports need no file extensions.
writeFileSync(join(types, 'package.json'), '{ "type": "commonjs" }\n');

const options = { additionalProperties: false, bannerComment: '', ignoreMinAndMaxItems: true };
const methods = await compile(methodsSchema(await loadTools()), 'Methods', options);
writeFileSync(join(types, 'main/library/methods.d.ts'), methods);
