import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf } from '../../base/error.js';
import { parse } from '../../config/parse.js';
import {
  compareRuns,
  comparisonHtml,
  comparisonJunit,
  type EvalRun,
  EvalRuns,
  runHtml,
  runJunit,
  type Trial,
} from '../../evals/index.js';
import { runSchema } from '../../evals/results.js';
import { loadConfig } from '../../index.js';
import { EXIT, usageError } from '../exit.js';
import { readJsonFile } from '../files.js';
import { safeLine } from '../safe-text.js';
import type { Session } from '../session.js';
import { comparisonText, listText, runText, trialLine, trialText } from './text.js';

/** The files that a command is asked to write. */
export interface ReportOptions {
  html?: string;
  junit?: string;
}

/** `reach eval list` */
export async function list(session: Session<{ limit: number; after?: string }>): Promise<void> {
  const page = await (await runsOf(session)).list(session.options);
  session.print(page, listText(page.items));
}

/** `reach eval show` */
export async function show(
  session: Session<ReportOptions & { whole?: boolean }>,
  given: string,
  id?: string,
): Promise<void> {
  const run = await findRun(session, given);
  if (id === undefined) return reportRun(session, run);
  const traces = await (await runsOf(session)).traces(run.id, id);
  const trial = run.trials.find((each) => Number(each.id) === Number(id)) as Trial;
  session.print({ ...trial, traces }, trialText(run, trial, traces, session.options.whole));
}

/** `reach eval compare` */
export async function compare(session: Session<ReportOptions>, before: string, after: string): Promise<void> {
  const runOf = (given: string): Promise<EvalRun> =>
    given.endsWith('.json') ? readRun(given) : findRun(session, given);
  const comparison = compareRuns(await runOf(before), await runOf(after));
  await save(session.options.html, () => comparisonHtml(comparison));
  await save(session.options.junit, () => comparisonJunit(comparison));
  session.print(comparison, comparisonText(comparison));
  if (comparison.regressed) process.exitCode = EXIT.failed;
}

/** `reach eval review` */
export async function review(session: Session, given: string, id?: string, verdict?: string): Promise<void> {
  const run = await findRun(session, given);
  if (id === undefined) {
    const items = run.trials.filter((trial) => run.sample.includes(trial.id) && !trial.judged?.review);
    const answer = (trial: Trial): string => session.commandLine(`eval review ${run.id} ${trial.id} pass|fail`);
    const texts = items.map((trial) => `${trialText(run, trial, [])}\nYour verdict: ${answer(trial)}`);
    return session.print({ items, next: null }, texts.join('\n\n') || 'No judged trial waits for a person.');
  }
  if (verdict !== 'pass' && verdict !== 'fail') {
    throw usageError('The verdict is missing or unknown.', 'End with `pass` or `fail`.');
  }
  const trial = await (await runsOf(session)).review(run.id, id, { passed: verdict === 'pass', by: 'local' });
  session.print(trial, safeLine(trialLine(trial)));
}

/** `reach eval delete` */
export async function remove(session: Session, given: string): Promise<void> {
  const { id } = await findRun(session, given);
  await (await runsOf(session)).delete(id);
  session.print({ id }, `Removed ${id}.`);
}

/** Prints a run, and writes the reports that were asked for. */
export async function reportRun(session: Session<ReportOptions>, run: EvalRun): Promise<void> {
  await save(session.options.html, async () => runHtml(run, await runsOf(session)));
  await save(session.options.junit, () => runJunit(run));
  session.print(
    run,
    runText(run, (words) => session.commandLine(words)),
  );
}

/** The run with an id, or the newest with a label. */
export async function findRun(session: Session, given: string): Promise<EvalRun> {
  return (await runsOf(session)).find(given);
}

async function runsOf({ options }: Session): Promise<EvalRuns> {
  return new EvalRuns(await loadConfig(options.config));
}

async function readRun(file: string): Promise<EvalRun> {
  const run = await readJsonFile(file, 'Give a file with the output of `reach eval --json`.');
  return parse(runSchema, run, `the run in ${file}`, 'invalid_usage');
}

async function save(file: string | undefined, report: () => Promise<string>): Promise<void> {
  if (file === undefined) return;
  const text = await report();
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  } catch (error) {
    throw usageError(
      `Cannot write ${file}: ${messageOf(error)}`,
      'Nothing is lost: `reach eval show` writes the same reports.',
    );
  }
}
