import { failureOf, ReachError } from '../base/error.js';
import { type Json, toJson } from '../base/json.js';
import { digest } from '../journal/chain.js';
import type { EventType, Payloads, StoredEvent } from '../journal/events.js';
import type { Submission } from '../journal/task.js';
import { traceparentOf } from '../journal/trace-context.js';
import { Activity } from './activity.js';
import type { Execution } from './execution.js';

/** A task's request, with its id. */
export type TaskInfo = Submission & { id: string };

/** Options of `run.step`. */
export interface StepOptions {
  /** What the step's work depends on. If it differs on a resume, the task stops instead of using a stale value. */
  input?: unknown;
  /** The work only computes and takes other steps, so a replay does it again to see what has changed within it. */
  pure?: boolean;
}

const STEP_FAILED = { code: 'step_failed', hint: 'Fix the code that threw, then run the task again.' };

/** A place in a running task, from which to take recorded steps. Its `path` is the key of what it records. */
export class Run {
  readonly path: string;
  /** @internal */
  readonly execution: Execution;
  /** @internal The step that this run is inside of. */
  readonly activity: Activity;

  /** @internal */
  constructor(execution: Execution, path: string, activity: Activity) {
    this.execution = execution;
    this.path = path;
    this.activity = activity;
  }

  get task(): TaskInfo {
    return this.execution.task;
  }

  /** Aborts when the task stops for any reason, which includes waiting for a person, or this branch is cut off. */
  get signal(): AbortSignal {
    return this.activity.signal ?? this.execution.signal;
  }

  /** The W3C trace context to send with a request made here, if the task is part of a trace. */
  get traceparent(): string | undefined {
    const { trace, id } = this.task;
    return trace && traceparentOf(trace, id, this.path);
  }

  /** The whole task's journal so far, with every branch in it. */
  get events(): readonly StoredEvent[] {
    return this.execution.journal.events;
  }

  /** A part of the same task with keys of its own. Branches may run in parallel. */
  branch(key: string): Run {
    return new Run(this.execution, this.path === '' ? key : `${this.path}/${key}`, this.activity);
  }

  /**
   * Does `work` and records its value as JSON, or its error. If the journal has this step, gives that at once.
   * Steps within a step are taken from the run that `work` is given.
   */
  async step<T>(key: string, work: (run: Run) => T | Promise<T>, { input, pure }: StepOptions = {}): Promise<T> {
    const step = this.branch(key);
    if (!this.activity.useKey(step.path)) throw duplicateKey(step.path);

    const inputDigest = input === undefined ? undefined : digest(JSON.stringify(input));
    const valueOfWork = async (inner: Run): Promise<Json> => toJson(await work(inner));
    const finished = await step.once('step.finished', async (inner) =>
      inner.record('step.finished', { value: await valueOfWork(inner), digest: inputDigest }),
    );
    if (pure) this.execution.replay?.redo(finished, step.#detached().within(valueOfWork));
    if (finished.digest !== inputDigest) throw definitionChanged(step.path);
    return finished.value as T;
  }

  /** @internal Every kind of step: gives its recorded result, or has `work` record one. A replay does no work. */
  once<T extends EventType>(
    type: T,
    work: (run: Run) => Promise<StoredEvent<T>>,
  ): StoredEvent<T> | Promise<StoredEvent<T>> {
    const { replay } = this.execution;
    const recorded = this.recorded(type);
    if (recorded) replay?.taken.add(recorded as StoredEvent);
    if (!replay || recorded || this.recorded('step.failed')) return recorded ?? this.perform(work);
    replay.missing.push(this.path);
    return this.idle(this.execution.answered(this.path)) as Promise<never>;
  }

  /** @internal The last event of a type at this path. */
  recorded<T extends EventType>(type: T): StoredEvent<T> | undefined {
    return this.execution.journal.at(this.path)?.findLast((event) => event.type === type) as StoredEvent<T> | undefined;
  }

  /** @internal Appends an event at this path. */
  record<T extends EventType>(type: T, payload: Payloads[T]): StoredEvent<T> {
    return this.execution.journal.append(this.path, type, payload);
  }

  /** @internal Appends an event at this path, unless an earlier run has. */
  recordOnce<T extends EventType>(type: T, payload: Payloads[T]): StoredEvent<T> {
    return this.recorded(type) ?? this.record(type, payload);
  }

  /**
   * @internal Runs `work` as a step in flight, which records its own result if it has one.
   * An error is recorded, and thrown again on a resume. Once the task has stopped, this never settles.
   */
  async perform<T>(work: (run: Run) => Promise<T>): Promise<T> {
    const failed = this.recorded('step.failed');
    if (failed) throw new ReachError(failed.failure);
    if (this.#abandoned) return this.#park();

    try {
      const value = await this.within(work);
      if (!this.#abandoned) return value;
    } catch (error) {
      if (!this.#abandoned) {
        const { failure } = this.record('step.failed', { failure: failureOf(error, STEP_FAILED) });
        throw new ReachError(failure, { cause: error });
      }
    }
    return this.#park();
  }

  /**
   * @internal Runs `work` as an activity of its own. Whatever it leaves running afterwards can take no more steps.
   * A `signal` stands in for this run's within it, so it must abort whenever that does.
   */
  async within<T>(work: (run: Run) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const activity = this.activity.open('work', signal);
    try {
      return await work(new Run(this.execution, this.path, activity));
    } finally {
      activity.end();
    }
  }

  /** @internal Waits until all that is recorded is committed. Every step does so before it acts on the world. */
  async committed(): Promise<void> {
    await this.execution.journal.committed();
    this.signal.throwIfAborted();
  }

  /** @internal Waits for something that another branch does, without keeping the task from suspending. */
  async idle<T>(awaited: Promise<T>): Promise<T> {
    const activity = this.activity.open('wait');
    const value = await awaited.finally(() => activity.end());
    return this.#abandoned ? this.#park() : value;
  }

  /** @internal Parks this branch until a person's answer is recorded at this path. */
  async answer<T extends 'approval.answered' | 'question.answered'>(type: T): Promise<StoredEvent<T>> {
    if (!this.recorded(type)) await this.idle(this.execution.answered(this.path));
    return this.recorded(type) as StoredEvent<T>;
  }

  /** Stores a big text once for this user, outside the journal, and gives its id. */
  keep(content: string): string {
    return this.execution.journal.keep(content);
  }

  /** A text that was kept, by its id or the start of it. Call it inside a step. */
  async artifact(id: string): Promise<string | undefined> {
    await this.committed();
    return this.execution.store.journals.artifact(this.task.user, id);
  }

  /** The same place, outside whatever step this run is in, so that work there can outlast that step. */
  #detached(): Run {
    return new Run(this.execution, this.path, new Activity(this.execution, 'wait'));
  }

  get #abandoned(): boolean {
    return this.execution.stopped || this.activity.ended;
  }

  /** Stopping is not an exception, which a `catch` could swallow: the branch just never goes on, and is collected. */
  #park(): Promise<never> {
    this.activity.open('wait');
    return new Promise(() => {});
  }
}

function duplicateKey(path: string): ReachError {
  const hint = 'Give each step its own key, such as `item/3`.';
  return new ReachError({ code: 'duplicate_step', message: `The step "${path}" was taken twice.`, hint });
}

/** The error for a recorded step that today's code would take with another input. */
export function definitionChanged(path: string): ReachError {
  return new ReachError({
    code: 'definition_changed',
    message: `The step "${path}" was recorded with another input than it has now.`,
    hint: 'The code or config changed while the task was under way. Run the task again.',
  });
}
