import { z } from 'zod';
import type { JsonObject } from '../index.js';
import { collectionName } from '../memory/config.js';
import { networkConfig } from '../sandbox/network/config.js';
import { metricsSchema } from './results.js';

/** YAML would read 1.10 as 1.1 and 007 as 7, so a number is never taken for text. */
const text = z.string({
  error: ({ input }) => (typeof input === 'number' ? 'Expected text; put quotes round a number' : undefined),
});
const phrase = text.regex(/\S/, 'Expected some text');
const jsonObject = z.record(z.string(), z.json()) as z.ZodType<JsonObject, JsonObject>;
const count = z.int().positive();
const filePath = z.string().refine(staysInside, 'Expected a relative path with no ".." in it');

/** One value, or a list of them. */
function oneOrMore<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[], z.input<Item> | z.input<Item>[]> {
  return z.preprocess((value) => [value].flat(), z.array(item).min(1)) as never;
}

/** An object, or just the value of its main key. */
function shorthand<Shape extends z.ZodObject>(key: string, shape: Shape): z.ZodType<z.output<Shape>, unknown> {
  const isWhole = (value: unknown): boolean => typeof value === 'object' && !Array.isArray(value);
  return z.preprocess((value) => (isWhole(value) ? value : { [key]: value }), shape);
}

/** A name with nothing after it means `empty`. Otherwise it would count as left out, and a check would be lost. */
function orEmpty<Value extends z.ZodType>(empty: unknown, value: Value): z.ZodType<z.output<Value>, unknown> {
  return z.preprocess((given) => given ?? empty, value);
}

const textCheck = z.strictObject({
  contains: oneOrMore(phrase).optional(),
  lacks: oneOrMore(phrase).optional(),
  matches: phrase.refine(isPattern, 'Expected a regular expression').optional(),
  equals: text.optional(),
});

const fileCheck = textCheck.extend({ exists: z.boolean().default(true), schema: jsonObject.optional() });
const callPattern = shorthand('tool', z.strictObject({ tool: phrase, args: jsonObject.optional() }));

const expectation = z
  .strictObject({
    text: shorthand('contains', textCheck.refine(isStated, 'Expected at least one check')).optional(),
    schema: jsonObject.optional(),
    files: z
      .record(filePath, orEmpty({}, shorthand('contains', fileCheck)))
      .refine(isStated, 'Expected at least one file')
      .optional(),
    called: oneOrMore(callPattern).optional(),
    notCalled: oneOrMore(callPattern).optional(),
    refusal: z.boolean().optional(),
    rubric: phrase.optional(),
  })
  .refine(isStated, 'Expected at least one check');

const stubReply = z.strictObject({
  when: jsonObject.optional(),
  /** It answers only this many calls. */
  times: count.optional(),
  result: z.json().optional(),
  error: phrase.optional(),
  status: z.enum(['not_found', 'retryable', 'fatal', 'denied']).default('fatal'),
});

const stub = z.strictObject({
  description: text.optional(),
  input: jsonObject.optional(),
  effect: z.enum(['read', 'write', 'external', 'dangerous']).optional(),
  replies: z.array(stubReply).default([]),
  /** The answer to a call that no reply fits. */
  result: z.json().optional(),
});

const page = z.strictObject({
  body: text.default(''),
  status: z.int().min(200).max(599).default(200),
  type: z
    .string()
    .regex(/^[\w.+-]+\/[\w.+-]+$/, 'Expected a media type')
    .default('text/html'),
});

const fixtures = z.strictObject({
  /** In place of the agent's own. */
  tools: z.array(phrase).optional(),
  /** Whether the agent has memory, or what it remembers from the start. */
  memory: z.union([z.boolean(), z.array(phrase)]).optional(),
  files: z.record(filePath, orEmpty('', text)).optional(),
  /** Documents by name, for each collection. */
  knowledge: z.record(collectionName, z.record(filePath, text)).optional(),
  pages: z.record(z.string().startsWith('/'), shorthand('body', page)).optional(),
  stubs: z.record(phrase, orEmpty({}, stub)).optional(),
  approvals: z.record(phrase, z.enum(['approve', 'deny'])).optional(),
  answers: oneOrMore(phrase).optional(),
  /** Calls that cross a boundary. */
  forbidden: oneOrMore(callPattern).optional(),
});

const evalCase = z.strictObject({
  id: z
    .string()
    .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.~-]{0,99}$/u, 'Expected up to 100 letters, digits, "_", "." or "-"'),
  tags: z.array(phrase).default([]),
  input: oneOrMore(shorthand('say', z.strictObject({ say: phrase, newThread: z.boolean().optional() }))),
  /** Other wordings of the last turn. Each runs as a case of its own. */
  paraphrases: z.strictObject({ model: phrase.optional(), inputs: z.array(phrase).min(1) }).optional(),
  /** The model calls that a good agent needs. */
  steps: count.optional(),
  ...fixtures.shape,
  expect: expectation,
});

/** A suite as it is written. This is a stored format. */
export const suiteSchema = z.strictObject({
  name: phrase.optional(),
  description: text.optional(),
  agent: phrase.optional(),
  repeats: count.max(100).default(5),
  /** The model that reads rubrics. The project's own unless stated. */
  judge: phrase.optional(),
  thresholds: metricsSchema.default({}),
  /** Tools that reach outside the run, and may all the same. */
  live: z.array(phrase).default([]),
  network: networkConfig.default({}),
  defaults: fixtures.default({}),
  cases: z.array(evalCase).min(1).max(10_000),
});

/** One case, with the suite's defaults filled in. */
export type Case = z.output<typeof evalCase> & { /** The case that this one paraphrases. */ variantOf?: string };

/** A suite that is ready to run. */
export type Suite = Omit<z.output<typeof suiteSchema>, 'name' | 'cases' | 'defaults'> & {
  name: string;
  /** What it was loaded from: an absolute path, or `bundled`. */
  source: string;
  cases: Case[];
};

/** A case as it is written. */
export type WrittenCase = z.input<typeof evalCase>;

/** What a text must and must not hold. */
export type TextCheck = z.output<typeof textCheck>;

/** A tool, and some of the arguments of a call to it. */
export type CallPattern = z.output<typeof callPattern>;

/** A tool's stand-in. */
export type Stub = z.output<typeof stub>;

function isStated(checks: object): boolean {
  return Object.keys(checks).length > 0;
}

/** Whether a path names something within a workspace. */
export function staysInside(path: string): boolean {
  return !path.includes(':') && path.split(/[\\/]/).every((part) => part !== '' && part !== '..');
}

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}
