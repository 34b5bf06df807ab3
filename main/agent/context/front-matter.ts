import { parseDocument } from 'yaml';

export function fieldsOf(frontMatter: string): Record<string, unknown> {
  const document = parseDocument(frontMatter);
  if (document.errors.length === 0) return Object(document.toJS());
  // An unquoted description with a colon in it is not YAML, but many skills have one.
  return Object.fromEntries(
    [...frontMatter.matchAll(/^([\w-]+):(.*)$/gm)].map(([, name, value]) => [name, value?.trim()]),
  );
}
