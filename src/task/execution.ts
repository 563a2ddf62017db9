import { setMaxListeners } from 'node:events';
import { type Failure, failureOf, ReachError } from '../base/error.js';
import { toJson } from '../base/json.js';
import type { StoredEvent } from '../journal/events.js';
import { foldTask } from '../journal/folds.js';
import type { Task } from '../journal/task.js';
import type { Mail } from '../store/inbox.js';
import type { Store } from '../store/store.js';
import { Activity, type Workload } from './activity.js';
import {
  type BudgetName,
  budgetFailure,
  COST_UNKNOWN,
  type LoopBudget,
  spentBudget,
  type TaskBudget,
  whereStuck,
} from './budget.js';
import { allowance, type Handover, handOver } from './handover.js';
import type { LiveJournal } from './live-journal.js';
import { type Outcome, recordOutcome } from './outcome.js';
import type { Replay } from './replay.js';
import { Run, type TaskInfo } from './run.js';

/** What a task runs: plain async code over recorded steps, started from the top on every resume. */
export interface Program {
  budget: TaskBudget;
  handover?: Handover;
  run(run: Run): Promise<unknown>;
}

/** How long a step may take to notice that its task has stopped. Within that time its result is still recorded. */
const GRACE_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const PROGRAM_FAILED = { code: 'internal', hint: 'Fix the code that threw, then run the task again.' };

/** One run of a task under one lease, from its start or resume until it ends, waits or is interrupted. */
export class Execution implements Workload {
  readonly task: TaskInfo;
  readonly journal: LiveJournal;
  readonly store: Store;
  /** Set when the task is only being replayed. */
  readonly replay: Replay | undefined;

  readonly #controller = new AbortController();
  readonly #outcome = Promise.withResolvers<Outcome>();
  readonly #parked = new Map<string, PromiseWithResolvers<void>>();
  #budget: TaskBudget | undefined;
  #handover: Handover | undefined;
  #deadline: NodeJS.Timeout | undefined;
  #onIdle: (() => void) | undefined;
  #busy = 0;
  #stopped = false;

  constructor(store: Store, journal: LiveJournal, replay?: Replay) {
    const { type, seq, at, path, ...submission } = journal.events[0] as StoredEvent<'task.submitted'>;
    this.task = { ...submission, id: journal.lease.task };
    this.journal = journal;
    this.store = store;
    this.replay = replay;
    // Every step in flight listens, and a wide fan-out is no leak.
    setMaxListeners(Number.POSITIVE_INFINITY, this.signal);
    journal.onBroken = (error): void => this.stop({ kind: 'broken', error });
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get stopped(): boolean {
    return this.#stopped;
  }

  start(program: Program): void {
    if (this.#stopped) return;
    this.journal.append('', 'task.started', {});
    this.#handover = program.handover;
    const limits = Object.entries(program.budget) as [BudgetName, number][];
    const extended = program.handover && limits.map(([name, limit]) => [name, limit * this.#allowance(name)]);
    const budget: TaskBudget = extended ? Object.fromEntries(extended) : program.budget;
    this.#budget = budget;
    const leftMs = (budget.seconds - this.journal.meter.usage.seconds) * 1000;
    this.#deadline = setTimeout(() => this.#overspend('seconds'), Math.min(leftMs, LONGEST_TIMER_MS));
    void this.#run(program);
  }

  /** Ends the run. Only the first outcome counts. */
  stop(outcome: Outcome): void {
    if (this.#stopped) return;
    this.#stopped = true;
    clearTimeout(this.#deadline);
    // Most tasks end with nothing in flight, and an abort is not free.
    const quiet = outcome.kind === 'completed' && this.#busy === 0 && this.#parked.size === 0;
    if (!quiet) this.#controller.abort(stopReason(outcome));
    this.#outcome.resolve(outcome);
  }

  /** Stops the task, and the step that asks, if its budget does not cover one more call. */
  checkBudget(next: 'model' | 'tool'): void {
    const spent = spentBudget(this.#budget as TaskBudget, this.journal.meter.usage, next);
    if (spent) this.#overspend(spent);
    this.signal.throwIfAborted();
  }

  /**
   * Throws the report on one of an agent's own budgets, if `used` has spent it. A sub-agent's, which has a `path`, is
   * its parent's to deal with; that of the task's own agent also ends the run.
   */
  checkLoopBudget(path: string, name: keyof LoopBudget, used: number, stated: number, where: () => string): void {
    const limit = path === '' ? stated * this.#allowance(name) : stated;
    if (used < limit) return;
    const failure = budgetFailure(name, limit, where());
    if (path === '') this.#overspent(name, failure);
    throw new ReachError(failure);
  }

  /** Puts mail into the journal and wakes the branch that waits for it. Delivering it twice does no harm. */
  deliver(mail: Mail): void {
    if (this.#stopped) return;
    if (mail.type === 'cancel') {
      this.stop({ kind: 'cancelled' });
      return;
    }
    const { path } = this.journal.events[mail.seq - 1] as StoredEvent;
    if (this.journal.at(path)?.some((event) => event.type === mail.type)) return;
    this.journal.append(path, mail.type, mail.payload);
    this.#parked.get(path)?.resolve();
    this.#parked.delete(path);
  }

  /** Resolves when an answer is delivered to a path. If the task suspends first, it never does. */
  answered(path: string): Promise<void> {
    const answer = this.#parked.getOrInsertComputed(path, () => Promise.withResolvers<void>());
    this.changeBy(0);
    return answer.promise;
  }

  changeBy(difference: number): void {
    this.#busy += difference;
    // Code between two steps is not counted as busy, so let it reach its next step first.
    if (this.#busy === 0 && (this.#parked.size > 0 || this.#onIdle)) setImmediate(() => this.#checkIdle());
  }

  /** Waits for the run to stop, records how it did and gives up the lease. */
  async finish(): Promise<Task> {
    try {
      const outcome = await this.#outcome.promise;
      if (this.#busy > 0) await this.#grace();
      const status = recordOutcome(this.journal, outcome);
      this.journal.close();
      const answeredMeanwhile = (await this.journal.committed()) === 'answered';
      return foldTask(this.task.id, answeredMeanwhile ? 'queued' : status, this.journal.events);
    } finally {
      this.journal.feed.end();
    }
  }

  async #run(program: Program): Promise<void> {
    try {
      const output = await program.run(new Run(this, '', new Activity(this, 'wait')));
      this.stop({ kind: 'completed', output: toJson(output) });
    } catch (error) {
      this.stop({ kind: 'failed', failure: failureOf(error, PROGRAM_FAILED) });
    }
  }

  #checkIdle(): void {
    if (this.#busy > 0) return;
    if (this.#parked.size > 0) this.stop({ kind: 'waiting' });
    this.#onIdle?.();
  }

  /** How many times over the task may use a budget. */
  #allowance(name: BudgetName): number {
    return this.#handover ? allowance(this.journal, name) : 1;
  }

  /** Ends the run on a spent budget: it fails, or waits for a person who may extend it. */
  #overspent(name: BudgetName, failure: Failure): void {
    if (this.#stopped) return;
    const waits = this.#handover && handOver(this.journal, name, failure, this.#handover);
    this.stop(waits ? { kind: 'waiting' } : { kind: 'failed', failure });
  }

  #overspend(name: keyof TaskBudget): void {
    const priceless = name === 'cost' && this.journal.meter.usage.cost === undefined;
    if (priceless) this.stop({ kind: 'failed', failure: COST_UNKNOWN });
    else this.#overspent(name, budgetFailure(name, this.#budget?.[name] ?? 0, whereStuck(this.journal.events)));
  }

  async #grace(): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, GRACE_MS);
    this.#onIdle = resolve;
    await promise;
    clearTimeout(timer);
  }
}

function stopReason({ kind }: Outcome): ReachError {
  return new ReachError({ code: 'task_stopped', message: `The task has stopped (${kind}).`, hint: 'Stop working.' });
}
