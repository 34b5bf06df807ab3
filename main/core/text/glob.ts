import { invalidParam } from '../../../shared/rpc/errors';

const MAX_ALTERNATIVES = 256;
// Every name is matched against all of them, on the host's one thread.
const MAX_EXPANDED_CHARS = 8000;

/** A regular expression that matches exactly this text. */
export function literalPattern(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}

function expandBraces(glob: string): string[] {
  const done: string[] = [];
  const todo = [glob];
  for (let next = todo.pop(); next !== undefined; next = todo.pop()) {
    const group = /\{([^{},]*,[^{}]*)\}/.exec(next);
    if (!group) done.push(next);
    else for (const choice of group[1]?.split(',') ?? []) todo.push(next.replace(group[0], () => choice));
    if (done.length + todo.length > MAX_ALTERNATIVES) throw invalidParam('pattern', 'has too many alternatives');
  }
  if (done.join('').length > MAX_EXPANDED_CHARS)
    throw invalidParam('pattern', 'is too long once its braces are expanded');
  return done;
}

/** Each part between stars takes its first match and keeps it, so no pattern can make matching take long. */
function namePattern(glob: string): RegExp {
  const [first = '', ...rest] = glob.split(/\*+/).map((part) => literalPattern(part).replaceAll('\\?', '.'));
  const last = rest.pop();
  const middle = rest.map((part, index) => `(?=(.*?${part}))(?:\\${index + 1})`).join('');
  return new RegExp(`^${first}${middle}${last === undefined ? '' : `.*${last}`}$`, 'isu');
}

function pathMatches(parts: (RegExp | null)[], names: string[]): boolean {
  let reached = [0];
  for (const part of parts) {
    const [nearest] = reached;
    if (nearest === undefined) return false;
    reached = part
      ? reached.filter((at) => at < names.length && part.test(names[at] ?? '')).map((at) => at + 1)
      : Array.from({ length: names.length - nearest + 1 }, (_, more) => nearest + more);
  }
  return reached.includes(names.length);
}

/**
 * Matches `*`, `?` and `{a,b}` against a name, ignoring case. A glob with `/` is matched against the path,
 * where `**` is any number of folders. Brackets are plain characters, as in `[id].tsx`.
 */
export function globMatcher(glob: string): (name: string, folder: string) => boolean {
  const tests = expandBraces(glob.normalize().replace(/^\.\//, '')).map((one) => {
    const parts = one.split('/').map((part) => (part === '**' ? null : namePattern(part)));
    const last = parts.at(-1);
    return (name: string, folder: string): boolean =>
      (last?.test(name) ?? true) && (parts.length === 1 || pathMatches(parts, (folder.normalize() + name).split('/')));
  });
  return (name, folder) => {
    const composed = /[^ -~]/.test(name) ? name.normalize() : name;
    return tests.some((test) => test(composed, folder));
  };
}
