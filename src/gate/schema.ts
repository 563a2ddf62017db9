import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import type { ErrorObject, ValidateFunction } from 'ajv';
import { messageOf, ReachError } from '../base/error.js';
import type { Json, JsonObject } from '../base/json.js';
import { withinCpuTime } from './time-limit.js';
import type { Schema } from './tool.js';

/** The value as the schema gives it back, or what is wrong with it in words that a model can act on. */
export type Checked = { value: unknown; problems?: undefined } | { problems: string };

/** A schema of either kind, ready for use. */
export interface Checker {
  readonly jsonSchema: JsonObject;
  check(value: Json): Promise<Checked>;
}

const MOST_PROBLEMS = 8;
const MOST_CHECK_MS = 200;
const TOO_SLOW = { problems: 'they take too long to check against its schema' };
/** The keywords with which a check can take far longer than its schema and value are long. */
const UNBOUNDED = /"(pattern|patternProperties|uniqueItems|\$ref|\$dynamicRef|\$recursiveRef)":/;
const checkers = new WeakMap<Schema, Checker>();
const mayBeSlow = new WeakSet<Schema>();

/** Limits the time of each check against a JSON Schema that someone else wrote, since no other task runs meanwhile. */
export function timeLimited(schema: JsonObject): JsonObject {
  if (UNBOUNDED.test(JSON.stringify(schema))) mayBeSlow.add(schema);
  return schema;
}

/** The checker of a schema. `owner` names whose schema it is, for the error if it cannot be used. */
export function checkerOf(schema: Schema, owner: string): Checker {
  let checker = checkers.get(schema);
  if (!checker) {
    checker = isStandard(schema) ? standardChecker(schema, owner) : jsonChecker(schema as JsonObject, owner);
    checkers.set(schema, checker);
  }
  return checker;
}

function isStandard(schema: Schema): schema is StandardSchemaV1 {
  return '~standard' in schema;
}

function standardChecker(schema: StandardSchemaV1, owner: string): Checker {
  return {
    jsonSchema: toJsonSchema(schema, owner),
    async check(value: Json): Promise<Checked> {
      const result = await schema['~standard'].validate(value);
      if (!result.issues) return { value: result.value };
      return listProblems(
        result.issues.map(({ path = [], message }) => ({
          where: path.map((part) => String(typeof part === 'object' ? part.key : part)).join('.'),
          message,
        })),
      );
    },
  };
}

function toJsonSchema(schema: StandardSchemaV1, owner: string): JsonObject {
  const { jsonSchema } = schema['~standard'] as Partial<StandardJSONSchemaV1.Props>;
  try {
    if (!jsonSchema) throw new Error('its library does not implement Standard JSON Schema');
    const { $schema, ...converted } = jsonSchema.input({ target: 'draft-2020-12' });
    return converted as JsonObject;
  } catch (error) {
    throw unusable(owner, error);
  }
}

function jsonChecker(jsonSchema: JsonObject, owner: string): Checker {
  let compiled: Promise<ValidateFunction> | undefined;
  return {
    jsonSchema,
    async check(value: Json): Promise<Checked> {
      compiled ??= compile(jsonSchema).catch((error) => Promise.reject(unusable(owner, error)));
      const validate = await compiled;
      const fits = mayBeSlow.has(jsonSchema) ? withinCpuTime(MOST_CHECK_MS, () => validate(value)) : validate(value);
      if (fits === undefined) return TOO_SLOW;
      return fits ? { value } : listProblems((validate.errors ?? []).map(describeAjvError));
    },
  };
}

async function compile({ $schema, ...schema }: JsonObject): Promise<ValidateFunction> {
  const isOldDraft = typeof $schema === 'string' && $schema.includes('draft-0');
  const Validator = isOldDraft ? (await import('ajv')).Ajv : (await import('ajv/dist/2020.js')).Ajv2020;
  // Compiling the meta-schema would cost more than a whole first task, and real schemas carry unknown keywords.
  const options = { meta: false, validateSchema: false, strict: false, validateFormats: false, allErrors: true };
  return new Validator(options).compile(schema);
}

function describeAjvError({ instancePath, message, params }: ErrorObject): { where: string; message: string } {
  const detail = params.additionalProperty ?? params.allowedValues ?? params.allowedValue;
  return {
    where: instancePath.slice(1).replaceAll('/', '.'),
    message: detail === undefined ? `${message}` : `${message}: ${JSON.stringify(detail)}`,
  };
}

function listProblems(problems: { where: string; message: string }[]): Checked {
  const lines = problems
    .slice(0, MOST_PROBLEMS)
    .map(({ where, message }) => (where ? `${where}: ${message}` : message));
  return { problems: lines.join('; ') };
}

function unusable(owner: string, cause: unknown): ReachError {
  const message = `The schema of ${owner} cannot be used: ${messageOf(cause)}.`;
  const hint = 'Give valid JSON Schema, or a Standard Schema that converts to it, such as one of zod 4.2 or later.';
  return new ReachError({ code: 'invalid_schema', message, hint }, { cause });
}
