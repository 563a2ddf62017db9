import { z } from 'zod';
import type { Schema, Tool } from '../gate/tool.js';

/** A whole number from 1. */
export const count = z.number().int().positive();

/** A function of type `F`, which only code can give. */
export function functionValue<F>(): z.ZodType<F, F> {
  return z.custom<F>((value) => typeof value === 'function', 'Expected a function');
}

/** A Standard Schema or JSON Schema, passed through as it is. */
export const schemaValue = z
  .custom<Schema>(isObject, 'Expected a JSON Schema object or a Standard Schema')
  // Read as JSON Schema, a bare map of fields would let every value through.
  .refine(
    (schema) => isStandard(schema) || !Object.values(schema).some(isStandard),
    'Expected one schema, not a map of them: wrap it, as in z.object({ … })',
  );

function isObject(value: unknown): value is object {
  return (typeof value === 'object' && value !== null && !Array.isArray(value)) || typeof value === 'function';
}

function isStandard(value: unknown): boolean {
  return isObject(value) && '~standard' in value;
}

const toolShape = z.looseObject({
  name: z.string().min(1),
  description: z.string(),
  input: schemaValue,
  effect: z.enum(['read', 'write', 'external', 'dangerous']).optional(),
  timeoutMs: count.max(2 ** 31 - 1).optional(),
  rateLimit: z.strictObject({ calls: count, seconds: z.number().positive() }).optional(),
  grounded: z.array(z.string()).optional(),
  secrets: z.array(z.string()).optional(),
  run: functionValue(),
});

/** A tool, checked and then passed through as it is, so that it keeps its identity and its methods. */
export const toolValue = z.custom<Tool>().check(({ value, issues }) => {
  for (const { path, message } of toolShape.safeParse(value).error?.issues ?? []) {
    issues.push({ code: 'custom', path, message, input: value });
  }
});
