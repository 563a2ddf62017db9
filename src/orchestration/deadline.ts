import { addAbortListener, setMaxListeners } from 'node:events';
import { ReachError } from '../base/error.js';
import { sleep } from '../base/sleep.js';
import type { StoredEvent } from '../journal/events.js';
import { pendingOf } from '../journal/folds.js';
import type { Run } from '../task/run.js';
import { anomaly } from './anomaly.js';

/** A cut has a key of its own, since the work may have met another anomaly and gone on. */
const DEADLINE = 'deadline';
const LONGEST_SLEEP_MS = 3_600_000;
const SHORTEST_SLEEP_MS = 20;
const OVER = new ReachError({ code: 'work_ended', message: 'This piece of work has ended.', hint: 'Stop working.' });

/** Does an agent's work, and cuts it off at its deadline: its requests are aborted, and it takes no more steps. */
export async function withinDeadline<T>(
  run: Run,
  started: StoredEvent<'agent.started'>,
  seconds: number,
  work: (run: Run) => Promise<T>,
): Promise<T> {
  const scope = new AbortController();
  setMaxListeners(Number.POSITIVE_INFINITY, scope.signal);
  const following = addAbortListener(run.signal, () => scope.abort(run.signal.reason));
  const cut = async (inner: Run): Promise<never> => {
    await overdue(inner, started, seconds * 1000);
    throw anomaly(run.branch(DEADLINE), 'deadline', `${started.agent} was cut off at its deadline of ${seconds} s.`);
  };
  try {
    return await run.within((inner) => Promise.race([cut(inner), work(inner)]), scope.signal);
  } finally {
    following[Symbol.dispose]();
    scope.abort(OVER);
  }
}

async function overdue(run: Run, started: StoredEvent, limitMs: number): Promise<void> {
  while (!run.branch(DEADLINE).recorded('anomaly.found')) {
    const { workedMs, waiting } = clockOf(run, started);
    if (workedMs >= limitMs && !waiting) return;
    await sleep(Math.max(SHORTEST_SLEEP_MS, Math.min(limitMs - workedMs, LONGEST_SLEEP_MS)), run.signal);
  }
}

/** The clock of a branch stands while its task is not running, and while anything in it waits for a person. */
function clockOf({ events, path }: Run, started: StoredEvent): { workedMs: number; waiting: boolean } {
  const prefix = `${path}/`;
  let workedMs = 0;
  let lastAt = started.at;
  let running = true;
  let requests = 0;
  for (const event of events.slice(started.seq)) {
    if (running && requests === 0 && event.type !== 'task.started') workedMs += event.at - lastAt;
    lastAt = event.at;
    if (event.type.startsWith('task.')) running = event.type === 'task.started';
    if (!event.path.startsWith(prefix)) continue;
    if (pendingOf(event)) requests++;
    if (event.type.endsWith('.answered')) requests--;
  }
  return requests > 0 ? { workedMs, waiting: true } : { workedMs: workedMs + Date.now() - lastAt, waiting: false };
}
