import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { LineCounter, parseDocument } from 'yaml';
import { z } from 'zod';
import { messageOf } from '../../../shared/rpc/errors';
import { expandHome } from '../../os/folders';
import { fromEntries, fromShell, mistake, parseEnvText, readConfigFile, type Variables } from './variables';

/** All that a worker was told, before any of it is checked. */
export interface Manifest {
  /** The file to name in a message about a missing setting. */
  origin: string;
  /** Relative paths start here. */
  folder: string;
  variables: Variables;
  /** Changes whenever one of its files does. */
  digest: string;
}

const ENV_FILE_NAME = /^\.env(\.|$)|\.env$/i;
const DEFAULT_FILES = ['.env', 'agent-worker.yaml', 'agent-worker.yml'];
// A default may itself hold one reference.
const REFERENCE = /\$\$|\$\{([A-Za-z_]\w*)(?:(:?[-?])((?:[^{}]|\{[^{}]*\})*))?\}/g;

/** What copying from a web page or a chat leaves behind, of which the parser's own words say nothing. */
const PASTED: [RegExp, string][] = [
  [/^\s*```/, 'remove the ``` lines.'],
  [/\u00A0/, 'it has a no-break space. Type an ordinary one in its place.'],
];

const path = z.string().trim().min(1);
const serviceSchema = z.strictObject({
  env_file: z.union([path, z.array(path)], 'must be a path or a list of paths').nullish(),
  environment: z
    .union(
      [z.record(z.string(), z.unknown()), z.array(z.string())],
      'must be NAME: value lines or a list of NAME=value',
    )
    .nullish(),
});
const manifestSchema = z.object(
  {
    version: z.literal(['1', '1.0'], 'must be "1"').nullish(),
    services: z.record(z.string(), z.unknown(), 'must list the workers by name'),
  },
  'it is not a manifest with a services section. A file of NAME=value lines must be named .env, .env.* or *.env',
);

export function interpolate(text: string, variables: Variables): string {
  return text.replace(REFERENCE, (_, name?: string, operator: string = '', operand: string = '') => {
    if (name === undefined) return '$';
    const value = Object.hasOwn(variables, name) ? variables[name]?.value : undefined;
    const given = operator.startsWith(':') ? Boolean(value) : value !== undefined;
    if (given || !operator) return value ?? '';
    if (operator.endsWith('-')) return interpolate(operand, variables);
    throw new Error(`${name} is ${value === undefined ? 'not set' : 'empty'}${operand ? `: ${operand}` : '.'}`);
  });
}

function check<Schema extends z.ZodType>(schema: Schema, value: unknown, origin: string): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  const issue = error?.issues[0];
  if (!issue) return data as z.output<Schema>;
  if (issue.code === 'unrecognized_keys')
    throw mistake(origin, `${issue.keys[0]} is not known here. A service has env_file and environment.`);
  throw mistake(origin, `${[...issue.path, issue.message].join(' ')}.`);
}

/** Scalars stay as they were typed, so that a token such as 0123 or 1e5 is not read as a number. */
function parseYaml(text: string, file: string): unknown {
  const lineCounter = new LineCounter();
  // A pretty error or a warning would quote the line, which may hold a token.
  const options = { schema: 'failsafe', customTags: ['null' as const], merge: true, lineCounter };
  const document = parseDocument(text, { ...options, prettyErrors: false, logLevel: 'error' });
  const [error] = document.errors;
  if (error) {
    const { line } = lineCounter.linePos(error.pos[0]);
    const cause = PASTED.find(([mark]) => mark.test(text.split('\n')[line - 1] ?? ''))?.[1];
    throw mistake(`${file}, line ${line}`, cause ?? `${error.message}.`);
  }
  try {
    return document.toJS();
  } catch (fault) {
    throw mistake(file, `${messageOf(fault)}.`);
  }
}

function chooseService(names: string[], wanted: string | undefined, file: string): string {
  const alike = names.filter((name) => wanted === undefined || name.toLowerCase() === wanted.toLowerCase());
  const name = names.find((known) => known === wanted) ?? (alike.length === 1 ? alike[0] : undefined);
  if (name !== undefined) return name;
  if (names.length === 0) throw mistake(file, 'services is empty.');
  const problem = wanted === undefined ? 'choose a service with --service' : `there is no service ${wanted}`;
  throw mistake(file, `${problem}. It has ${names.join(', ')}.`);
}

function splitEntry(entry: string): [string, string | null] {
  const at = entry.indexOf('=');
  return at < 0 ? [entry.trim(), null] : [entry.slice(0, at).trim(), entry.slice(at + 1)];
}

/** A name with no value is inherited. A list or mapping stands for its JSON. */
function expand(environment: Record<string, unknown> | string[], inherited: Variables, origin: string): Variables {
  const entries = Array.isArray(environment) ? environment.map(splitEntry) : Object.entries(environment);
  const expandText = (_: string, part: unknown): unknown =>
    typeof part === 'string' ? interpolate(part, inherited) : part;
  const expanded = entries.flatMap(([name, value]): [string, string][] => {
    if (!/^[A-Za-z_]\w*$/.test(name)) throw mistake(origin, 'a name under environment is not a variable name.');
    if (value === null) return [];
    try {
      return [[name, typeof value === 'string' ? interpolate(value, inherited) : JSON.stringify(value, expandText)]];
    } catch (error) {
      throw mistake(origin, `${name}: ${messageOf(error)}`);
    }
  });
  return fromEntries(expanded, origin);
}

function findDefault(cwd: string, service: string | undefined): string | undefined {
  const found = DEFAULT_FILES.slice(service === undefined ? 0 : 1).filter((name) => existsSync(resolve(cwd, name)));
  if (found.length > 1) throw mistake(cwd, `it has both ${found[0]} and ${found[1]}. Choose one with --config.`);
  return found[0];
}

export function loadManifest(
  { file: named, service: wanted }: { file?: string; service?: string },
  cwd: string,
  env: Readonly<Record<string, string | undefined>>,
): Manifest {
  const shell = fromShell(env);
  const chosen = named ?? findDefault(cwd, wanted);
  if (chosen === undefined)
    return { origin: `No .env or agent-worker.yaml in ${cwd}`, folder: cwd, variables: shell, digest: '' };

  const file = resolve(cwd, expandHome(chosen));
  const folder = dirname(file);
  const hash = createHash('sha256');
  const read = (from: string): string => {
    const text = readConfigFile(from);
    hash.update(text);
    return text;
  };
  if (ENV_FILE_NAME.test(basename(file))) {
    if (wanted !== undefined) throw mistake(file, 'only a YAML manifest has services to choose from.');
    const variables = { ...shell, ...parseEnvText(read(file), file) };
    return { origin: file, folder, variables, digest: hash.digest('hex') };
  }

  const { services } = check(manifestSchema, parseYaml(read(file), file), file);
  const name = chooseService(Object.keys(services), wanted, file);
  const origin = `${file}, service ${name}`;
  const service = check(serviceSchema, services[name] ?? {}, origin);
  const inherited: Variables = {};
  for (const relative of [service.env_file ?? []].flat()) {
    const envFile = resolve(folder, expandHome(relative.replaceAll('\\', '/')));
    if (!existsSync(envFile)) throw mistake(origin, `env_file names ${envFile}, which does not exist.`);
    Object.assign(inherited, parseEnvText(read(envFile), envFile));
  }
  Object.assign(inherited, shell);
  const variables = { ...inherited, ...expand(service.environment ?? {}, inherited, origin) };
  return { origin, folder, variables, digest: hash.digest('hex') };
}
