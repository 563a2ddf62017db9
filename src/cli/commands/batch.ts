import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { type Batch, ReachError } from '../../index.js';
import { isJsonLines, readTable } from '../batch/read.js';
import type { Row } from '../batch/table.js';
import { badRow, columnsOf, fill } from '../batch/template.js';
import { type Result, writeResults } from '../batch/write.js';
import { EXIT, usageError } from '../exit.js';
import { counted } from '../format.js';
import { positiveInteger, type RequestOptions } from '../options.js';
import { safeLine } from '../safe-text.js';
import { bar } from '../screen.js';
import { type RuntimeSession, withRuntime } from '../session.js';

const MOST_FAILURES_SHOWN = 10;

interface Options extends RequestOptions {
  prompt: string;
  out?: string;
  concurrency: number;
  encoding?: string;
  fresh?: boolean;
}

type Session = RuntimeSession<Options>;
type Outcome = Result & { earlier?: boolean };

/** `reach batch` */
export function define(command: Command): void {
  command
    .argument('<file>', 'CSV with a header, or JSON Lines')
    .option('--prompt <template>', 'the task for each row, with {{column}} for its values', '{{input}}')
    .option('--out <file>', 'where the results go, as .csv or .jsonl (default: beside the file, as NAME.out.*)')
    .option('--concurrency <number>', 'how many rows run at once', positiveInteger, 8)
    .option('--encoding <name>', 'of the file, such as gbk (default: utf-8)')
    .option('--fresh', 'run every row again, and replace the results')
    .option('--agent <name>', 'the agent, if there are several')
    .option('--model <provider/name>', 'the model, in place of the configured one')
    .option('--user <id>', 'whose tasks they are (default: local)')
    .action(withRuntime(run));
}

async function run(session: Session, file: string): Promise<void> {
  const {
    prompt,
    encoding,
    out = `${file.replace(/\.\w+$/, '')}.out.${isJsonLines(file) ? 'jsonl' : 'csv'}`,
  } = session.options;
  const wanted = columnsOf(prompt);
  if (wanted.length === 0) throw usageError('The prompt names no column.', 'Write one as {{column}}.');
  const table = await readTable(file, wanted, encoding);
  const { batch, isNew } = await openBatch(session, file, out);

  const outcomes: Outcome[] = [];
  // From now on the file is there, which is how a rerun knows to go on.
  if (isNew) await writeResults(out, table, outcomes);
  try {
    await runRows(session, batch, table.rows, outcomes);
  } finally {
    await writeResults(out, table, outcomes);
  }
  report(session, out, table.rows, outcomes);
}

/** A batch goes by its results file: while that is there a rerun goes on, and without it all starts again. */
async function openBatch(
  { reach, options }: Session,
  file: string,
  out: string,
): Promise<{ batch: Batch; isNew: boolean }> {
  if (existsSync(out) && realpathSync(out) === realpathSync(file)) {
    throw usageError('The results would replace the input.', 'Choose another --out.');
  }
  if (options.fresh || !existsSync(out)) return { batch: await reach.batches.start(resolve(out)), isNew: true };
  const batch = await reach.batches.find(resolve(out));
  if (batch) return { batch, isNew: false };
  throw usageError(`${out} exists, and no batch here wrote it.`, 'Choose another --out, or replace it with --fresh.');
}

async function runRows(session: Session, batch: Batch, rows: Row[], outcomes: Outcome[]): Promise<void> {
  const queue = rows.entries();
  let done = 0;
  const work = async (): Promise<void> => {
    for (const [at, row] of queue) {
      if (session.signal.aborted) return;
      outcomes[at] = await runRow(session, batch, row);
      showProgress(session, ++done, rows.length);
    }
  };
  showProgress(session, 0, rows.length);
  await Promise.all(Array.from({ length: Math.min(session.options.concurrency, rows.length) }, work));
  session.signal.throwIfAborted();
}

async function runRow({ options: { prompt, agent, model, user } }: Session, batch: Batch, row: Row): Promise<Outcome> {
  try {
    if (row.problem) throw badRow(row.problem);
    const task = await batch.run({ input: fill(prompt, row.values), agent, model, user });
    const { id, status, earlier } = task;
    const output = status === 'completed' ? task.output : undefined;
    return { task: id, status, output, earlier, error: status === 'failed' ? task.failure.message : undefined };
  } catch (error) {
    // Anything else, such as a missing model, would fail every row alike.
    if (!(error instanceof ReachError && ['bad_row', 'invalid_request'].includes(error.code))) throw error;
    return { status: 'failed', error: error.message };
  }
}

function showProgress({ screen }: Session, done: number, total: number): void {
  screen.status(`${bar(done, total)} ${done} of ${counted(total, 'row')}`);
  const tenth = (count: number): number => Math.floor((count * 10) / total);
  if (!process.stderr.isTTY && done > 0 && tenth(done) > tenth(done - 1)) screen.note(`${done} of ${total}`);
}

function report(session: Session, out: string, rows: Row[], outcomes: Outcome[]): void {
  const count = (status: string): number => outcomes.filter((outcome) => outcome.status === status).length;
  const [completed, waiting] = [count('completed'), count('waiting')];
  const failed = rows.length - completed - waiting;
  const earlier = outcomes.filter((outcome) => outcome.earlier).length;

  const failures = outcomes.flatMap(({ error }, at) => (error ? `Line ${rows[at]?.line}: ${safeLine(error)}` : []));
  for (const failure of failures.slice(0, MOST_FAILURES_SHOWN)) session.screen.note(failure);
  const lines = [
    `${completed} of ${counted(rows.length, 'row')} completed. The results are in ${safeLine(out)}.`,
    earlier > 0 && `${earlier} had been done before; --fresh runs them again.`,
    failed > 0 && `${failed} failed; the same command tries only those again.`,
    waiting > 0 &&
      `${waiting} wait for a person: see \`${session.commandLine('tasks list --status waiting')}\`, then run this again.`,
  ];
  session.print({ out, rows: rows.length, completed, failed, waiting, earlier }, lines.filter(Boolean).join('\n'));
  if (failed > 0) process.exitCode = EXIT.failed;
  else if (waiting > 0) process.exitCode = EXIT.waiting;
}
