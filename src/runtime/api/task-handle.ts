import type { SentRequest } from '../../agent/request-behind.js';
import { ReachError } from '../../base/error.js';
import type { Json } from '../../base/json.js';
import { parse } from '../../config/parse.js';
import type { Rollback } from '../../gate/rollback.js';
import type { StoredEvent, TaskEvent } from '../../journal/events.js';
import type { Task } from '../../journal/task.js';
import type { Span } from '../../journal/trace.js';
import type { TaskRow } from '../../store/tasks.js';
import { findTask, readTask, waitForTask, watchTask } from '../../task/watch.js';
import { type Actor, messageText } from '../request.js';
import type { ForkOptions } from '../tasks/fork.js';
import type { TaskRecord } from '../tasks/record.js';
import type { ReplayReport } from '../tasks/replay.js';
import type { Parts } from '../wiring/parts.js';

/** A task by its id, wherever it runs. Holding a handle keeps nothing in memory. */
export class TaskHandle<Output = Json> {
  readonly id: string;
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts, id: string) {
    this.#parts = parts;
    this.id = id;
  }

  /** The task as it stands now. */
  async get(actor: Actor = {}): Promise<Task<Output>> {
    return (await readTask(this.#parts.store, await this.#find(actor))) as Task<Output>;
  }

  /**
   * Resolves when the task ends or waits for a person. It only watches: it never resumes a task.
   * For a task that runs elsewhere or not at all, `signal` ends the watching.
   */
  wait({ signal }: { signal?: AbortSignal } = {}): Promise<Task<Output>> {
    return waitForTask(this.#parts.scheduler, this.id, signal) as Promise<Task<Output>>;
  }

  /** The task's events from its beginning, or from the one after `seq`, until `wait` would resolve or `signal` aborts. */
  events({ after = 0, signal }: { after?: number; signal?: AbortSignal } = {}): AsyncGenerator<TaskEvent, void> {
    return watchTask(this.#parts.scheduler, this.id, after, signal);
  }

  /** The events that are stored so far. */
  async journal(actor: Actor = {}): Promise<StoredEvent[]> {
    await this.#find(actor);
    return this.#parts.store.journals.read(this.id);
  }

  /** @internal The `task.*` events, the answers and the last event, of a task that is known to exist. */
  milestones(): Promise<StoredEvent[]> {
    return this.#parts.store.journals.milestones(this.id);
  }

  /** The journal as a tree of agents, model calls and tools. */
  async trace(actor: Actor = {}): Promise<Span> {
    return (await import('../../journal/trace.js')).traceOf(await this.journal(actor));
  }

  /** Takes up a task that was interrupted or whose process died. Does nothing to any other. */
  async resume(actor: Actor = {}): Promise<void> {
    await this.#find(actor);
    await this.#parts.scheduler.resume(this.id);
  }

  /** Stops the task for good, with its model requests and tools. Its thread stays usable. */
  async cancel(actor: Actor = {}): Promise<void> {
    await this.#find(actor);
    await this.#parts.scheduler.cancel(this.id);
  }

  /** Undoes what an ended task did, last call first, and says what still stands. Asking again repeats nothing. */
  async rollback(actor: Actor = {}): Promise<Rollback> {
    return (await import('../tasks/rollback.js')).rollBackTask(this.#parts, await this.#find(actor));
  }

  /** The task as one JSON value, with all that it takes to replay it elsewhere. */
  async export(actor: Actor = {}): Promise<TaskRecord> {
    await this.#find(actor);
    return (await import('../tasks/record.js')).recordOf(this.#parts, this.id);
  }

  /** Runs the task again from its record, with no model, tool or hook, and says where today's code first differs. */
  async replay(actor: Actor = {}): Promise<ReplayReport> {
    return (await import('../tasks/replay.js')).replayRecord(this.#parts, await this.export(actor));
  }

  /** Starts a new task from this one's steps before `at`. Calls that this one made are not made again. */
  async fork(options: ForkOptions = {}, actor: Actor = {}): Promise<TaskHandle<Output>> {
    await this.#find(actor);
    const { forkTask } = await import('../tasks/fork.js');
    return new TaskHandle(this.#parts, await forkTask(this.#parts, this.id, options, actor));
  }

  /** What the model was sent in the call at a path, such as `turn/2/model`. */
  async request(path: string, actor: Actor = {}): Promise<SentRequest> {
    const record = await this.export(actor);
    const call = record.events.find((event) => event.type === 'model.finished' && event.path === path);
    if (call?.type === 'model.finished')
      return (await import('../../agent/request-behind.js')).requestBehind(call, record);
    const hint = `See its steps with \`reach tasks show ${this.id}\`.`;
    throw new ReachError({ code: 'invalid_request', message: `The task has no model call "${path}".`, hint });
  }

  /** Answers the task's question, or the one with the id `question` if it has several, and resumes it. */
  async answer(text: string, { question, ...actor }: Actor & { question?: string } = {}): Promise<void> {
    const { store, scheduler } = this.#parts;
    parse(messageText, text, 'the answer', 'invalid_request');
    const { owner } = await this.#find(actor);
    const [open] = await store.inbox.pending({ task: this.id, kind: 'question', id: question });
    const payload = open && {
      id: open.id,
      text: this.#parts.secrets.redact(text),
      by: actor.user ?? actor.operator ?? owner,
    };
    if (payload && (await scheduler.answer(this.id, { type: 'question.answered', payload }))) return;
    throw new ReachError({
      code: 'no_question',
      message: `Task ${this.id} is not waiting for an answer.`,
      hint: `See what it is doing with \`reach tasks show ${this.id}\`.`,
    });
  }

  #find({ user }: Actor): Promise<TaskRow> {
    return findTask(this.#parts.scheduler, this.id, user);
  }
}
