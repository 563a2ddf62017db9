import { unescape as unescapeUrl } from 'node:querystring';
import { isJsonObject, type Json, type JsonObject } from '../../base/json.js';

const TYPES: readonly Json[] = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
/** Keywords that hold a schema or a list of them, and keywords that hold schemas by name. */
const HOLDS_SCHEMAS = new Set(['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf', 'not']);
const NAMES_SCHEMAS = new Set(['properties', 'patternProperties']);

/** A copy of a tool's input schema that providers accept, or the reason why none would. */
export function portableSchema(root: JsonObject, narrow: boolean): { schema: JsonObject; fault?: string } {
  const definitions: JsonObject = {};
  /** The new name of each place that is referred to. */
  const names = new Map<string, string>();
  let fault: string | undefined;

  /** Gemini and Moonshot follow references only into `$defs`, so whatever is referred to is put there. */
  function define(reference: string): string {
    let name = names.get(reference);
    if (name === undefined) {
      name = /^#\/\$defs\/([A-Za-z]\w*)$/.exec(reference)?.[1] ?? `_${names.size}`;
      names.set(reference, name);
      const target = resolve(root, reference);
      if (target === undefined) fault = `refers to ${reference}, which is not in it`;
      definitions[name] = copy(target);
    }
    return `#/$defs/${name}`;
  }

  function copy(value: Json | undefined): Json {
    if (Array.isArray(value)) return value.map(copy);
    return isJsonObject(value) ? copyObject(value) : (value ?? true);
  }

  function copyObject({ $schema, $id, $defs, definitions, ...schema }: JsonObject): JsonObject {
    for (const [keyword, value] of Object.entries(schema)) {
      if (HOLDS_SCHEMAS.has(keyword)) schema[keyword] = copy(value);
      if (NAMES_SCHEMAS.has(keyword) && isJsonObject(value)) {
        schema[keyword] = Object.fromEntries(Object.entries(value).map(([name, child]) => [name, copy(child)]));
      }
    }
    if (typeof schema.$ref === 'string') schema.$ref = define(schema.$ref);
    if (![schema.type ?? []].flat().every((type) => TYPES.includes(type))) {
      fault = `has the unknown type ${JSON.stringify(schema.type)}`;
    }
    return narrow ? narrowed(schema) : schema;
  }

  // Providers want to see an object at the top, not a reference to one.
  const top = typeof root.$ref === 'string' ? resolve(root, root.$ref) : root;
  const schema: JsonObject = { type: 'object', properties: {}, ...copyObject(isJsonObject(top) ? top : root) };
  if (names.size > 0) schema.$defs = definitions;
  return { schema, fault: schema.type === 'object' ? fault : 'does not describe an object' };
}

/** Follows a JSON pointer within a schema. */
function resolve(root: JsonObject, reference: string): Json | undefined {
  const [start, ...steps] = unescapeUrl(reference).split('/');
  let value: Json | undefined = start === '#' ? root : undefined;
  for (const step of steps) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    value = typeof value === 'object' && value && Object.hasOwn(value, key) ? (value as JsonObject)[key] : undefined;
  }
  return value;
}

/** Moonshot refuses anything beside `$ref`, `type` beside `anyOf`, and `required` naming an undefined property. */
function narrowed(schema: JsonObject): JsonObject {
  const { $ref, type, anyOf, required, properties } = schema;
  if ($ref !== undefined) return { $ref };
  if (Array.isArray(required)) {
    schema.required = required.filter((name) => isJsonObject(properties) && Object.hasOwn(properties, String(name)));
  }
  if (type === undefined || !Array.isArray(anyOf)) return schema;
  // The gate still checks the alternatives, against the original.
  if (properties !== undefined) return { ...schema, anyOf: undefined };
  const { type: _moved, ...rest } = schema;
  return { ...rest, anyOf: anyOf.map((option) => (isJsonObject(option) ? narrowed({ type, ...option }) : option)) };
}
