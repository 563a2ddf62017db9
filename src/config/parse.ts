import type { z } from 'zod';
import { ReachError } from '../base/error.js';
import { didYouMean } from '../base/nearest.js';

/** Something wrong with a value. */
export interface Problem {
  path: PropertyKey[];
  message: string;
  hint: string;
  /** The types that the schema would have taken there, if the type is what was wrong. */
  expected?: string[];
}

/** Parses a value, or says where it first goes wrong and how to mend it. */
export function check<S extends z.ZodType>(schema: S, value: unknown): { value: z.output<S> } | Problem {
  const result = schema.safeParse(value, { error: messageFor });
  return result.success ? { value: result.data } : (problemsOf(result.error.issues, [])[0] as Problem);
}

/** All that is wrong with a value, with the best to report first. */
export function problemsWith(schema: z.ZodType, value: unknown): Problem[] {
  return problemsOf(schema.safeParse(value, { error: messageFor }).error?.issues ?? [], []);
}

/** Parses what a program passed in. `what` names it in the error, and `code` is the error's. */
export function parse<S extends z.ZodType>(schema: S, value: unknown, what: string, code: string): z.output<S> {
  const checked = check(schema, value);
  if ('value' in checked) return checked.value;
  throw new ReachError({ code, message: `In ${what}: ${checked.message}`, hint: checked.hint });
}

/** Only while parsing is the schema at hand that knows the valid keys, so that hint travels as the issue's message. */
function messageFor(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type' && issue.input === undefined) return 'it is missing';
  if (issue.code !== 'unrecognized_keys') return undefined;
  return didYouMean(issue.keys[0] ?? '', Object.keys((issue.inst as z.ZodObject).shape));
}

function problemsOf(issues: readonly z.core.$ZodIssue[], parent: PropertyKey[]): Problem[] {
  // A misspelt key also makes the right one missing, and the misspelling is the better thing to report.
  const rank = ({ code }: z.core.$ZodIssue): number => (code === 'unrecognized_keys' ? 0 : 1);
  return issues
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap((issue) => {
      const path = [...parent, ...issue.path];
      const nearest = issue.code === 'invalid_union' && issue.errors.find((choice) => choice.some(isInside));
      return nearest ? problemsOf(nearest, path) : problemOf(issue, path);
    });
}

function problemOf(issue: z.core.$ZodIssue, path: PropertyKey[]): Problem {
  if (issue.code === 'unrecognized_keys') {
    const keyPath = [...path, issue.keys[0] ?? ''];
    return { path: keyPath, message: `unknown key "${keyPath.join('.')}".`, hint: issue.message };
  }
  const where = path.length > 0 ? `"${path.join('.')}"` : 'the value';
  const expected = typesWanted(issue);
  const isVague = issue.message === 'Invalid input' && expected.length > 0;
  const reason = isVague ? `expected ${expected.join(' or ')}` : issue.message.replace(/^Invalid input: |\.$/g, '');
  return { path, message: `${where} is wrong: ${reason}.`, hint: `Correct ${where}.`, expected };
}

function typesWanted(issue: z.core.$ZodIssue): string[] {
  if (issue.code === 'invalid_union') return [...new Set(issue.errors.flat().flatMap(typesWanted))];
  return issue.code === 'invalid_type' ? [issue.expected] : [];
}

/** Whether a choice of a union had the right kind of value, and only something within it was wrong. */
function isInside({ code, path }: z.core.$ZodIssue): boolean {
  return path.length > 0 || code === 'unrecognized_keys';
}
