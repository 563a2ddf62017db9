import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import type { Difference, ForkOptions, TaskRecord } from '../../index.js';
import { EXIT } from '../exit.js';
import { readJsonFile, writeExport } from '../files.js';
import { followTask } from '../follow.js';
import { counted } from '../format.js';
import { safeJson, safeLine, safeText } from '../safe-text.js';
import { type RuntimeSession, withRuntime } from '../session.js';

const MEANINGS: Record<Difference['kind'], string> = {
  prompt: 'the instructions or tools differ',
  message: 'the model is told something else',
  request: 'the request to the model differs',
  value: 'the step gives another value',
  new_step: "today's code takes this step, and the record lacks it",
  skipped_step: "the record has this step, and today's code does not take it",
  ending: 'the task ends in another way',
};

/** Adds `export`, `replay` and `fork` to `reach tasks`. */
export function defineRecords(tasks: Command): void {
  tasks
    .command('export <id> [file]')
    .description('Write a task as one JSON file, which replays elsewhere (default: to stdout)')
    .action(withRuntime(exportTask));
  tasks
    .command('replay <id-or-file>')
    .description("Run a task again from its record, offline, and say where today's code or prompt first differs")
    .action(withRuntime(replay));
  tasks
    .command('fork <id>')
    .description('Go on from a step of a task in a new one, using its recorded tool results')
    .option('--at <path>', 'the first step to take afresh, such as turn/3 (default: the first)')
    .option('--model <provider/name>', 'use this model')
    .option('--instructions <text>', "use these in place of the agent's own")
    .option('--temperature <number>', 'use this temperature; 0 pins the model down', Number)
    .action(withRuntime(fork));
}

async function exportTask(session: RuntimeSession, id: string, file: string | undefined): Promise<void> {
  const record = await session.reach.task(id).export();
  if (file === undefined) return session.print(record, safeJson(record));
  await writeExport(file, `${JSON.stringify(record, undefined, 1)}\n`);
  session.print({ file }, safeLine(`Wrote ${file}. It holds all that the task read and said.`));
}

async function replay(session: RuntimeSession, given: string): Promise<void> {
  const { reach } = session;
  const isFile = existsSync(given) || /[./\\]/.test(given);
  const report = await (isFile ? reach.replay(await readRecord(given)) : reach.task(given).replay());
  if (report.same) return session.print(report, `The same, over ${counted(report.steps, 'step')}.`);

  const { path, kind, recorded, now } = report.difference;
  const { diffLines } = await import('diff');
  const changes = diffLines(linesOf(recorded), linesOf(now)).filter(({ added, removed }) => added || removed);
  const diff = changes.map(({ added, value }) => value.trimEnd().replace(/^/gm, added ? '+ ' : '- '));
  process.exitCode = EXIT.failed;
  session.print(report, safeText([`First difference${path && ` at ${path}`}: ${MEANINGS[kind]}.`, ...diff].join('\n')));
}

async function fork(session: RuntimeSession<ForkOptions>, id: string): Promise<void> {
  const { at, model, instructions, temperature } = session.options;
  const handle = await session.reach.task(id).fork({ at, model, instructions, temperature });
  const copied = (await handle.journal()).findLast((event) => event.copied && event.type === 'model.finished');
  session.print(await followTask(session, handle, copied?.seq), '');
}

/** The runtime checks it. */
function readRecord(file: string): Promise<TaskRecord> {
  return readJsonFile(file, 'Give a file that `reach tasks export` wrote.') as Promise<TaskRecord>;
}

function linesOf(value: unknown): string {
  if (value === undefined) return '';
  return `${typeof value === 'string' ? value : JSON.stringify(value, undefined, 1).replaceAll('\\n', '\n')}\n`;
}
