import { isDeepStrictEqual } from 'node:util';
import type { StoredEvent } from '../journal/events.js';
import type { Execution } from '../task/execution.js';
import type { Run } from '../task/run.js';
import type { Call } from './call.js';
import type { Outcome } from './executor.js';
import type { Secrets } from './secrets.js';
import { wholeResult } from './shape.js';
import { toolFailure } from './tool.js';

type Started = StoredEvent<'tool.started'>;

interface Precedent {
  reused?: Outcome;
  /** A reason to ask first. */
  doubt?: string;
}

/** For a call in a task that is no fork. */
export const NO_PRECEDENT: Precedent = {};

const originals = new WeakMap<Execution, Promise<StoredEvent[]>>();

/**
 * What the task that this one was forked from means for a call. If it made the same call, its result is used again.
 * If it changed something by the same tool, a person is asked before the fork does so too.
 */
export async function precedentOf(run: Run, call: Call, secrets: Secrets): Promise<Precedent> {
  const { execution, path } = run;
  const { name } = call.tool;
  const from = run.task.fork?.of as string;
  const loading = originals.getOrInsertComputed(execution, () => execution.store.journals.read(from));
  const original = await loading;

  const isSame = (start: Started): boolean => start.name === name && isDeepStrictEqual(start.args, call.args);
  const own = startsIn(run.events).filter(isSame);
  const position = own.findIndex((start) => start.path === path);
  const match = startsIn(original).filter(isSame)[position < 0 ? own.length : position];
  const finished = original.find((event) => event.type === 'tool.finished' && event.path === match?.path);
  if (finished?.type !== 'tool.finished') {
    const repeats = call.effect !== 'read' && startsIn(original).some((start) => start.name === name);
    return repeats ? { doubt: `This is a fork of task ${from}, which has already called ${name}.` } : NO_PRECEDENT;
  }

  const url = call.assessment.url && secrets.redact(call.assessment.url);
  run.recordOnce('tool.started', { name, args: call.args, effect: 'read', url, copied: true });
  const result = await wholeResult(finished, (id) => run.artifact(id));
  return { reused: result.status === 'ok' ? { data: result.data } : toolFailure(result.status, result.error) };
}

/** One start for each call, in the order that they first began. */
function startsIn(events: readonly StoredEvent[]): Started[] {
  const starts = events.filter((event) => event.type === 'tool.started');
  return [...new Map(starts.map((start) => [start.path, start])).values()];
}
