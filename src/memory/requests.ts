import { z } from 'zod';
import { ReachError } from '../base/error.js';
import type { MemoryFilter } from '../store/memory-store.js';

/** The most characters that one memory holds. */
const LONGEST_MEMORY = 20_000;
const MOST_RESULTS = 1_000;

/** Half a character would be stored as U+FFFD, which could make two names one. */
export const name = z
  .string()
  .min(1)
  .max(1_000)
  .refine((text) => text.isWellFormed() && !text.includes('\0'), 'must be well-formed text');

/** What a memory may say. */
export const memoryText = z
  .string()
  .max(LONGEST_MEMORY, `must be at most ${LONGEST_MEMORY} characters; a longer text belongs in a collection`)
  .regex(/\S/, 'must not be blank');

/** The kinds that a user's memories come in. */
export const kind = z.enum(['note', 'fact', 'summary', 'conclusion']);

/** How many results to give. */
export const limit = z.int().min(1).max(MOST_RESULTS);

const selection = z.strictObject({
  user: name,
  agent: name.optional(),
  thread: name.optional(),
  kind: kind.optional(),
  source: name.optional(),
  since: z.date().optional(),
  until: z.date().optional(),
});

/** The shapes of the calls on `reach.memory`. */
export const requests = {
  add: selection.pick({ user: true, agent: true, thread: true, source: true }).extend({
    text: memoryText,
    at: z.date().optional(),
  }),
  search: selection.extend({ query: z.string(), limit: limit.default(10) }),
  list: selection.extend({ limit: limit.default(100), after: name.optional() }),
  confirm: z.strictObject({ user: name, id: name }),
  forget: selection.extend({ id: name.optional(), all: z.boolean().optional() }),
  export: selection,
  import: z.strictObject({ user: name, content: z.union([z.string(), z.instanceof(Uint8Array)]) }),
};

/** The argument of one of those calls. */
export type Request<Call extends keyof typeof requests> = z.input<(typeof requests)[Call]>;

/** Checks a call's argument, and throws `invalid_request` if it is wrong. */
export function parseRequest<T>(schema: z.ZodType<T>, request: unknown, call: string): T {
  const parsed = schema.safeParse(request ?? {});
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const hint =
    issue?.path[0] === 'user'
      ? "Every memory belongs to a user. Pass `user`; tasks that name none belong to 'local'."
      : `Correct the argument of ${call}.`;
  throw new ReachError({ code: 'invalid_request', message: `${call}: ${describeIssue(parsed.error)}.`, hint });
}

/** The first thing that is wrong, and in which field. */
export function describeIssue({ issues: [issue] }: z.ZodError): string {
  return issue?.path.length ? `\`${issue.path.join('.')}\`: ${issue.message}` : String(issue?.message);
}

/** A caller's selection as a store takes it. */
export function filterOf({ agent, thread, kind, source, since, until }: z.output<typeof selection>): MemoryFilter {
  return { agent, thread, kind, source, since: since?.getTime(), until: until?.getTime() };
}
