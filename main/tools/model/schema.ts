import { z } from 'zod';
import type { ModelTool } from '../../core/toolbox';

type Schema = z.core.JSONSchema.JSONSchema;

/**
 * Gemini takes no unions and no untyped parameter, so each keeps its first form.
 * Limits are left out too: they cost tokens in every request, and the pipeline's errors name them.
 */
function plain(schema: Schema): Schema {
  const form = (schema.anyOf ?? schema.oneOf)?.find(({ type }) => type !== 'null');
  if (form) return plain({ ...form, description: schema.description ?? form.description });
  const { type = 'string', description, properties, required, items, additionalProperties } = schema;
  const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, plain(field as Schema)]);
  return {
    type: [type].flat()[0],
    ...(description && { description }),
    ...(schema.enum && { enum: schema.enum }),
    ...(properties && { properties: Object.fromEntries(fields) }),
    ...(required && { required }),
    ...(items && { items: plain(items as Schema) }),
    ...(!properties && additionalProperties && { additionalProperties: plain(additionalProperties as Schema) }),
  };
}

export function inputSchemaOf(...parts: z.ZodType[]): ModelTool['inputSchema'] {
  const schemas = parts.map((part) => plain(z.toJSONSchema(part, { io: 'input', unrepresentable: 'any' })));
  const required = schemas.flatMap((schema) => schema.required ?? []);
  const properties = Object.assign({}, ...schemas.map((schema) => schema.properties));
  return { type: 'object', properties, ...(required.length > 0 && { required }) };
}
