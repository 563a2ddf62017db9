import type { z } from 'zod';
import { ReachError } from '../base/error.js';
import { didYouMean } from '../base/nearest.js';

/** The first thing wrong with a value. */
export interface Problem {
  path: PropertyKey[];
  message: string;
  hint: string;
  /** The type that the schema wanted there, if that is what was wrong. */
  expected?: string;
}

/** Parses a value, or says where it first goes wrong and how to mend it. */
export function check<S extends z.ZodType>(schema: S, value: unknown): { value: z.output<S> } | Problem {
  const result = schema.safeParse(value, { error: hintForUnknownKey });
  return result.success ? { value: result.data } : problemOf(result.error.issues, []);
}

/** Parses what a program passed in. `what` names it in the error, and `code` is the error's. */
export function parse<S extends z.ZodType>(schema: S, value: unknown, what: string, code: string): z.output<S> {
  const checked = check(schema, value);
  if ('value' in checked) return checked.value;
  throw new ReachError({ code, message: `In ${what}: ${checked.message}`, hint: checked.hint });
}

/** Only while parsing is the schema at hand that knows the valid keys, so the hint travels as the issue's message. */
function hintForUnknownKey(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys') return undefined;
  return didYouMean(issue.keys[0] ?? '', Object.keys((issue.inst as z.ZodObject).shape));
}

function problemOf(issues: readonly z.core.$ZodIssue[], parent: PropertyKey[]): Problem {
  // A misspelt key also makes the right one missing, and the misspelling is the better thing to report.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as z.core.$ZodIssue);
  const path = [...parent, ...issue.path];

  if (issue.code === 'unrecognized_keys') {
    const keyPath = [...path, issue.keys[0] ?? ''];
    return { path: keyPath, message: `unknown key "${keyPath.join('.')}".`, hint: issue.message };
  }
  const nearest = issue.code === 'invalid_union' ? issue.errors.find((choice) => choice.some(isInside)) : undefined;
  if (nearest) return problemOf(nearest, path);

  const where = path.length > 0 ? `"${path.join('.')}"` : 'the value';
  const reason = issue.message.replace(/^Invalid input: /, '').replace(/\.$/, '');
  const expected = issue.code === 'invalid_type' ? issue.expected : undefined;
  return { path, message: `${where} is wrong: ${reason}.`, hint: `Correct ${where}.`, expected };
}

/** Whether a choice of a union had the right kind of value, and only something within it was wrong. */
function isInside({ code, path }: z.core.$ZodIssue): boolean {
  return path.length > 0 || code === 'unrecognized_keys';
}
