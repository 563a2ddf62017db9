import { createHash } from 'node:crypto';
import { isJsonObject, type Json, type JsonObject } from '../../base/json.js';
import type { ToolSpec } from '../model.js';
import type { Settings } from '../settings.js';
import { warnOnce } from '../warn.js';

const PORTABLE_NAME = /^[A-Za-z]\w{0,62}$/;
const TYPES: readonly Json[] = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
/** Keywords that hold a schema or a list of them, and keywords that hold schemas by name. */
const HOLDS_SCHEMAS = new Set(['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf', 'not']);
const NAMES_SCHEMAS = new Set(['properties', 'patternProperties', '$defs', 'definitions']);

/** A tool's name in a form that every provider takes. The same name always gives the same alias. */
export function aliasOf(name: string): string {
  if (PORTABLE_NAME.test(name)) return name;
  const kept = name.replace(/\W+/g, '_').replace(/^[\d_]+/, '') || 'tool';
  return `${kept.slice(0, 54)}_${createHash('sha256').update(name).digest('hex').slice(0, 8)}`;
}

/** The declared name behind a name that a model called. One that matches no tool is left for the gate to refuse. */
export function declaredName(called: string, tools: readonly ToolSpec[]): string {
  if (!/_[\da-f]{8}$/.test(called)) return called;
  return tools.find(({ name }) => aliasOf(name) === called)?.name ?? called;
}

/** Copies of the tools that a provider will accept. One that would fail the whole request is set aside and named. */
export function adaptTools(tools: readonly ToolSpec[], { narrowSchemas = false }: Settings): ToolSpec[] {
  return tools.flatMap(({ name, description, parameters }) => {
    const faults: string[] = [];
    const schema = { type: 'object', properties: {}, ...adaptSchema(parameters, narrowSchemas, faults) };
    if (schema.type !== 'object') faults.push('does not describe an object');
    if (faults.length > 0) {
      warnOnce('tool_set_aside', `The tool "${name}" is not offered to models: its input schema ${faults[0]}.`);
      return [];
    }
    const alias = aliasOf(name);
    // Instructions speak of the tool by its declared name, so the model has to see that too.
    return { name: alias, description: alias === name ? description : `${name}: ${description}`, parameters: schema };
  });
}

function adaptSchema(original: JsonObject, narrow: boolean, faults: string[]): JsonObject {
  const adapt = (value: Json | undefined): Json => {
    if (Array.isArray(value)) return value.map(adapt);
    return isJsonObject(value) ? adaptSchema(value, narrow, faults) : (value ?? true);
  };
  const { $schema: _dialect, ...schema } = original;
  for (const [keyword, value] of Object.entries(schema)) {
    if (HOLDS_SCHEMAS.has(keyword)) schema[keyword] = adapt(value);
    if (NAMES_SCHEMAS.has(keyword) && isJsonObject(value)) {
      schema[keyword] = Object.fromEntries(Object.entries(value).map(([name, child]) => [name, adapt(child)]));
    }
  }
  if (![schema.type ?? []].flat().every((type) => TYPES.includes(type))) {
    faults.push(`has the unknown type ${JSON.stringify(schema.type)}`);
  }
  return narrow ? narrowed(schema) : schema;
}

/** Moonshot refuses anything beside `$ref`, `type` beside `anyOf`, and `required` naming an undefined property. */
function narrowed(schema: JsonObject): JsonObject {
  const { $ref, $defs, type, anyOf, required, properties } = schema;
  if ($ref !== undefined) return { $ref, $defs };
  if (Array.isArray(required)) {
    schema.required = required.filter((name) => isJsonObject(properties) && Object.hasOwn(properties, String(name)));
  }
  if (type === undefined || !Array.isArray(anyOf)) return schema;
  // The gate still checks the alternatives, against the original.
  if (properties !== undefined) return { ...schema, anyOf: undefined };
  const { type: _moved, ...rest } = schema;
  return { ...rest, anyOf: anyOf.map((option) => (isJsonObject(option) ? narrowed({ type, ...option }) : option)) };
}
