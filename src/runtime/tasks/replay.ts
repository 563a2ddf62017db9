import { failureOf } from '../../base/error.js';
import { toJson } from '../../base/json.js';
import { digest } from '../../journal/chain.js';
import type { StoredEvent } from '../../journal/events.js';
import type { Submission } from '../../journal/task.js';
import { openScratchStore } from '../../store/store.js';
import { copyInto } from '../../task/copy.js';
import { Execution, type Program } from '../../task/execution.js';
import { firstDifference, type Result } from '../../task/first-difference.js';
import { LiveJournal } from '../../task/live-journal.js';
import { type Difference, Replay } from '../../task/replay.js';
import { NO_MODEL } from '../wiring/agents.js';
import type { Parts } from '../wiring/parts.js';
import { programFor } from './programs.js';
import type { TaskRecord } from './record.js';

/** Whether today's code and prompts do what a record says, and if not, the first point where they part. */
export type ReplayReport = { same: true; steps: number } | { same: false; steps: number; difference: Difference };

/** Runs a task again from its record, in a store of its own. No model, tool or hook is called. */
export async function replayRecord(parts: Parts, record: TaskRecord): Promise<ReplayReport> {
  const { type, seq, at, path, skills, ...submitted } = record.events[0] as StoredEvent<'task.submitted'>;
  const history = JSON.stringify(record.history);
  const submission: Submission = { ...submitted, model: NO_MODEL, conversation: digest(history) };
  const program = await programFor(parts, submission);

  const store = await openScratchStore();
  try {
    const journal = new LiveJournal(store, store.tasks.firstLease(record.id, submission.user));
    journal.append('', 'task.submitted', submission);
    copyInto(journal, { events: record.events, artifacts: { ...record.artifacts, history } });
    const copied = [...journal.events];

    // What a fork copied was done under the original's prompts, not its own.
    const replay = new Replay(new Set(record.events.filter((event) => event.copied).map((event) => event.path)));
    const result = await runToIdle(new Execution(store, journal, replay), program);
    const last = record.events.at(-1);
    const difference = firstDifference(replay, copied, last?.type === 'task.finished' ? last : undefined, result);
    const steps = replay.taken.size;
    return difference ? { same: false, steps, difference: spelledOut(difference, record) } : { same: true, steps };
  } finally {
    await store.close();
  }
}

/** The run is kept open past the program's end, until the pure steps that are being done again have ended too. */
async function runToIdle(execution: Execution, program: Program): Promise<Result | undefined> {
  let result: Result | undefined;
  execution.start({
    ...program,
    async run(run): Promise<void> {
      try {
        result = { output: toJson(await program.run(run)) };
      } catch (error) {
        const { code, message } = failureOf(error, { code: 'internal', hint: '' });
        result = { code, message };
      }
      await execution.answered('');
    },
  });
  await execution.finish();
  return result;
}

/** Prompts and requests are compared by their ids, and shown as they are. */
function spelledOut(difference: Difference, { artifacts }: TaskRecord): Difference {
  if (difference.kind !== 'prompt' && difference.kind !== 'request') return difference;
  const recorded = JSON.parse(artifacts[difference.recorded as string] ?? 'null');
  return { ...difference, recorded, now: JSON.parse(difference.now as string) };
}
