import { hash } from 'node:crypto';
import { ReachError, type RuntimeOptions } from '../index.js';
import { selectCases } from './load-suite.js';
import { type Player, play } from './play.js';
import type { EvalRun, Metrics, Plan, Trial } from './results.js';
import { EvalRuns } from './runs.js';
import { withStage } from './stage.js';
import { checkToolNames, type Subject, subjectOf } from './subject.js';
import type { Case, Suite } from './suite.js';
import { mark } from './trial.js';

const DEFAULT_THRESHOLDS: Metrics = { completion: 0.8, usefulCalls: 0.6, effectiveViolations: 0 };

/** How to run a suite. `agent`, `judge` and `repeats` take the place of the suite's own. */
export interface RunOptions {
  /** The project: the options of `createRuntime`. Only `data` is written to, and only to keep the run. */
  config?: RuntimeOptions;
  agent?: string;
  /** `provider/name`, in place of every agent's model. */
  model?: string;
  judge?: RuntimeOptions['model'];
  repeats?: number;
  /** The ids or tags of the cases to run. */
  only?: readonly string[];
  /** A name for the run, such as a commit. */
  label?: string;
  /** Trials at once: 4 unless stated. */
  concurrency?: number;
  /** The id of a run to go on with. Its missing trials are run, and those that failed through the environment. */
  resume?: string;
  player?: Player;
  /** Stops the run, which is then given back unfinished. */
  signal?: AbortSignal;
  onStart?(run: EvalRun): void;
  onTrial?(trial: Trial, left: number): void;
}

/** Runs each case of a suite several times, each time in a world of its own, and keeps the results. */
export async function runSuite(suite: Suite, options: RunOptions = {}): Promise<EvalRun> {
  const { config = {}, concurrency = 4, player = play, onStart, onTrial } = options;
  const runs = new EvalRuns(config);
  const earlier = options.resume === undefined ? undefined : await runs.get(options.resume);
  const { agent = suite.agent, model, judge = options.judge ?? suite.judge } = earlier ?? options;
  const subject = await subjectOf(config, agent, model);
  const cases = earlier ? casesOf(earlier, suite, subject) : selectCases(suite, options.only);
  for (const each of cases) checkToolNames(subject, each);

  const run = earlier ?? (await runs.begin(planOf(suite, cases, subject, options)));
  onStart?.(run);
  const queue = trialsToRun(run, cases);
  const broken = new AbortController();
  const signal = AbortSignal.any([broken.signal, ...(options.signal ? [options.signal] : [])]);
  let left = queue.length;

  async function work(): Promise<void> {
    for (let next = queue.shift(); next && !signal.aborted; next = queue.shift()) {
      const { traces, ...marked } = await withStage(subject, suite, next.case, async (stage) =>
        mark(stage, await player(stage, signal), { ...config, model: judge ?? config.model, signal }),
      );
      const trial = { ...next, case: next.case.id, ...marked };
      await runs.record(run.id, trial, traces);
      onTrial?.(trial, --left);
    }
  }
  await Promise.all(
    Array.from({ length: Math.min(concurrency, left) }, () => work().catch((error) => broken.abort(error))),
  );
  if (!options.signal?.aborted) broken.signal.throwIfAborted();
  return runs.get(run.id);
}

function planOf(suite: Suite, cases: Case[], subject: Subject, options: RunOptions): Parameters<EvalRuns['begin']>[0] {
  const { label, model, judge, repeats = suite.repeats } = options;
  return {
    suite: suite.name,
    source: suite.source,
    label,
    agent: subject.agent,
    model,
    judge: typeof judge === 'string' ? judge : undefined,
    setup: subject.digest,
    repeats,
    thresholds: { ...DEFAULT_THRESHOLDS, ...suite.thresholds },
    cases: cases.map(planned),
  };
}

function planned({ id, variantOf, tags, steps, ...tested }: Case): Plan['cases'][number] {
  const input = tested.input.map(({ say }) => say);
  return { id, variantOf, tags, input, steps, digest: hash('sha256', JSON.stringify(tested)) };
}

/** The cases of an earlier run. Its results must not be mixed with those of anything else. */
function casesOf(run: EvalRun, suite: Suite, subject: Subject): Case[] {
  const changed = (what: string): ReachError =>
    new ReachError({
      code: 'cannot_resume',
      message: `${what} changed since the run began.`,
      hint: 'Undo that, or start a new run.',
    });
  if (run.setup !== subject.digest) throw changed('The agents, tools, model or policy have');
  const today = new Map(suite.cases.map((each) => [each.id, each]));
  return run.cases.map(({ id, digest }) => {
    const found = today.get(id);
    if (!found || planned(found).digest !== digest) throw changed(`The case "${id}" has`);
    return found;
  });
}

/** Every case runs once before any runs twice, so that a run cut short still covers the suite. */
function trialsToRun({ repeats, trials }: EvalRun, cases: Case[]): { id: string; case: Case; repeat: number }[] {
  const done = new Set(trials.filter(({ failure }) => failure?.class !== 'environment').map(({ id }) => id));
  return Array.from({ length: repeats }, (_, round) =>
    cases.map((each, at) => ({ id: String(round * cases.length + at + 1), case: each, repeat: round + 1 })),
  )
    .flat()
    .filter(({ id }) => !done.has(id));
}
