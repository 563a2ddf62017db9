import { loadSuite, type RunOptions, runSuite, type Suite } from '../../evals/index.js';
import { loadConfig } from '../../index.js';
import { EXIT } from '../exit.js';
import { counted } from '../format.js';
import { safeLine } from '../safe-text.js';
import { interruption, type Session } from '../session.js';
import { findRun, type ReportOptions, reportRun } from './runs.js';
import { trialLine } from './text.js';

type Options = ReportOptions & Omit<RunOptions, 'config'>;

/** `reach eval run` */
export async function run(session: Session<Options>, source: string): Promise<void> {
  await runAndReport(session, await loadSuite(source));
}

/** `reach eval resume` */
export async function resume(session: Session<Options>, given: string): Promise<void> {
  const { id, source } = await findRun(session, given);
  await runAndReport(session, await loadSuite(source), id);
}

async function runAndReport(session: Session<Options>, suite: Suite, id?: string): Promise<void> {
  const { screen, options } = session;
  const signal = interruption();
  const finished = await runSuite(suite, {
    ...options,
    config: { ...(await loadConfig(options.config)), onProgress: (progress) => screen.progress(progress) },
    resume: id,
    signal,
    onStart: ({ id, progress }) => screen.aside(`Run ${id}: ${counted(progress.total, 'trial')}`),
    onTrial: (trial, left) => screen.note(`${safeLine(trialLine(trial))} (${left} left)`),
  });
  await reportRun(session, finished);
  if (finished.status === 'failed') process.exitCode = EXIT.failed;
  if (finished.status === 'unfinished') process.exitCode = EXIT.interrupted;
}
