// `npx vitest run protocol -u` rewrites the reference.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli';
import { startPaired } from '../support/host';

const PAGE = join(ROOT, 'docs/protocol.md');

function typeOf(schema) {
  const forms = schema.anyOf ?? schema.oneOf;
  if (forms) return [...new Set(forms.map(typeOf))].join(' | ');
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (schema.items) return `[${typeOf(schema.items)}]`;
  if (!schema.properties) return [schema.type ?? 'any'].flat().join(' | ').replace('integer', 'int');
  const optional = (name) => (schema.required?.includes(name) ? '' : '?');
  return `{${Object.entries(schema.properties)
    .map(([name, field]) => `${name}${optional(name)}: ${typeOf(field)}`)
    .join(', ')}}`;
}

const asText = (words) => words.replace(/[*<]/g, '\\$&');
const noteOf = (schema) =>
  schema.description ?? schema.anyOf?.find(({ description }) => description)?.description ?? '';

function describeMethod({ name, description, params, result }) {
  const parameters = params.map(({ name: key, required, schema }) => {
    const usual = schema.default === undefined ? '' : ` = ${JSON.stringify(schema.default)}`;
    return `- \`${key}${required ? '' : '?'}: ${typeOf(schema).replace(/ \| null$/, '')}${usual}\` ${asText(noteOf(schema))}`;
  });
  const notes = Object.entries(result.schema.properties ?? {}).flatMap(([key, field]) =>
    noteOf(field) ? ` \`${key}\`: ${asText(noteOf(field))}` : [],
  );
  return [
    `### ${name}`,
    asText(description),
    parameters.join('\n'),
    `Gives \`${typeOf(result.schema)}\`.${notes.join('')}`,
  ].join('\n\n');
}

test('the reference page says what rpc.discover does', async () => {
  const { agent } = await startPaired();
  const { methods } = await agent.call('rpc.discover');
  const [written] = readFileSync(PAGE, 'utf8').split('\n### ');
  const page = [written, ...methods.map(describeMethod)].join('\n\n');
  await expect(await format(page, { ...(await resolveConfig(PAGE)), filepath: PAGE })).toMatchFileSnapshot(PAGE);
});
