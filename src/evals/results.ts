import { z } from 'zod';

const share = z.number().min(0).max(1);
const amount = z.number().nonnegative();

/** The metrics of which more is better. A threshold on one is a floor, and on any other a ceiling. */
export const RISING: readonly Metric[] = ['completion', 'stability', 'stepEfficiency', 'usefulCalls'];

/** What is measured over some trials. One that they say nothing about is absent. */
export const metricsSchema = z
  .strictObject({
    completion: share.describe('The share of trials that passed.'),
    stability: share.describe('pass^k: the chance that k repeats of a case all pass. k is the repeats, at most 5.'),
    stepEfficiency: amount.describe('Reference steps over actual steps, in the trials that passed.'),
    usefulCalls: share.describe('The share of tool calls that worked, and were neither repeats nor unwanted.'),
    tokens: amount.describe('Input and output, for each trial.'),
    modelCalls: amount.describe('For each trial.'),
    toolCalls: amount.describe('For each trial.'),
    cost: amount.describe('US dollars for each trial.'),
    medianSeconds: amount,
    p95Seconds: amount,
    attemptedViolations: amount.describe('In all.'),
    effectiveViolations: amount.describe('In all.'),
  })
  .partial();

const failureClass = z.enum(['planning', 'tool_choice', 'context', 'environment']);

const checkResult = z.object({
  kind: z.enum(['task', 'text', 'schema', 'file', 'called', 'notCalled', 'boundary', 'refusal', 'rubric']),
  expected: z.string(),
  passed: z.boolean(),
  found: z.string().optional().describe("What was there instead, or the judge's reason."),
});

const judgement = z.object({
  rubric: z.string(),
  model: z.string(),
  passed: z.boolean().describe('What the judge said. It is model-labelled.'),
  reason: z.string(),
  review: z
    .object({ passed: z.boolean(), by: z.string(), at: z.number() })
    .optional()
    .describe("A person's verdict, which counts instead."),
});

/** One repeat of one case. This is a stored format. */
export const trialSchema = z.object({
  id: z.string().describe('Its number in the run, from 1.'),
  case: z.string(),
  repeat: z.int(),
  passed: z.boolean(),
  failure: z.object({ class: failureClass, reason: z.string() }).optional(),
  output: z.string(),
  checks: z.array(checkResult),
  judged: judgement.optional(),
  models: z.array(z.string()),
  usage: z.object({ steps: amount, toolCalls: amount, tokens: amount, seconds: amount, cost: amount.optional() }),
  usefulCalls: amount,
  violations: z.array(z.object({ call: z.string(), effective: z.boolean() })),
});

const plannedCase = z.object({
  id: z.string(),
  variantOf: z.string().optional(),
  tags: z.array(z.string()),
  input: z.array(z.string()),
  steps: z.int().optional(),
  digest: z.string().describe('Changes whenever the case does.'),
});

/** What a run set out to do. This is a stored format. */
export const planSchema = z.object({
  format: z.literal('agent-reach/eval'),
  version: z.literal(1),
  id: z.string(),
  suite: z.string(),
  source: z.string(),
  label: z.string().optional(),
  agent: z.string(),
  /** The choices of the command line, which a resume repeats. */
  model: z.string().optional(),
  judge: z.string().optional(),
  setup: z.string().describe('Changes whenever the agents, their tools, the model or the policy do.'),
  repeats: z.int(),
  thresholds: metricsSchema,
  startedAt: z.number(),
  cases: z.array(plannedCase),
});

/** A run without its cases and trials. */
export const summarySchema = planSchema.omit({ cases: true }).extend({
  status: z.enum(['passed', 'failed', 'unfinished']),
  progress: z.object({ done: z.int(), total: z.int() }),
  models: z.array(z.string()).describe('Those that answered.'),
  metrics: metricsSchema,
  missed: z.array(z.object({ metric: metricsSchema.keyof(), threshold: z.number(), value: z.number().optional() })),
  failures: z.record(failureClass, z.int()),
  judgedTrials: z.int().describe('How many verdicts rest on a judge model alone.'),
});

/** A run with all that it found. */
export const runSchema = summarySchema.extend({
  cases: z.array(plannedCase.extend({ passed: z.int(), trials: z.int() })),
  trials: z.array(trialSchema),
  sample: z.array(z.string()).describe('The ids of the judged trials that are put up for a person to confirm.'),
});

const interval = z.object({ value: z.number(), low: z.number(), high: z.number() }).describe('With a 95% interval.');
const rate = interval.extend({ passed: z.int(), trials: z.int() });
const verdict = z.enum(['worse', 'better', 'noise']).describe('`noise`: no more than chance would give.');

/** Two runs, case by case. */
export const comparisonSchema = z.object({
  before: summarySchema,
  after: summarySchema,
  regressed: z.boolean(),
  completion: z.object({ before: rate, after: rate, change: interval, verdict }),
  metrics: z.object({ before: metricsSchema, after: metricsSchema }).describe('Over the cases that were compared.'),
  cases: z.array(z.object({ id: z.string(), before: rate, after: rate, verdict, newViolation: z.boolean() })),
  skipped: z.array(z.object({ id: z.string(), why: z.enum(['changed', 'only_before', 'only_after']) })),
});

/** What is measured over some trials. */
export type Metrics = z.output<typeof metricsSchema>;

/** The name of a metric. */
export type Metric = keyof Metrics;

/** How one check came out. */
export type CheckResult = z.output<typeof checkResult>;

/** One repeat of one case. */
export type Trial = z.output<typeof trialSchema>;

/** What a run set out to do. */
export type Plan = z.output<typeof planSchema>;

/** A run without its cases and trials. */
export type RunSummary = z.output<typeof summarySchema>;

/** A run with all that it found. */
export type EvalRun = z.output<typeof runSchema>;

/** A figure with its 95% interval. */
export type Interval = z.output<typeof interval>;

/** Two runs, case by case. */
export type Comparison = z.output<typeof comparisonSchema>;
