import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { failureOf, ReachError, runtimeClosed } from '../base/error.js';
import { FairSemaphore } from '../base/fair-semaphore.js';
import { Lines } from '../base/lines.js';
import { RecentlyUsed } from '../base/recently-used.js';
import type { Submission, Task } from '../journal/task.js';
import type { Answer } from '../store/inbox.js';
import { type Bounds, Shares } from '../store/shares.js';
import type { Store } from '../store/store.js';
import type { TaskRow } from '../store/tasks.js';
import type { Worker } from './cluster/worker.js';
import { copyInto, type Seed } from './copy.js';
import { Execution, type Program } from './execution.js';
import { keepImages } from './images.js';
import { LiveJournal } from './live-journal.js';
import { MailRound } from './mail-round.js';
import { onceStartIsStored, Takeovers } from './takeovers.js';
import { ThreadTurns } from './thread-turns.js';

/** What a scheduler needs from the runtime. */
export interface SchedulerOptions extends Bounds {
  store: Store;
  /** Whether to take up tasks that another process has answered and cannot run. */
  adopts: boolean;
  /** The program that runs a task. Throws a `ReachError` if this runtime lacks its agent or tools. */
  programFor(submission: Submission): Program | Promise<Program>;
  /** Hears of each run that stops here, once that is committed. */
  onStopped(task: Task, execution: Execution): Promise<void>;
}

/** A task whose lease this runtime holds. */
export interface Held {
  execution: Execution;
  /** The task as the run left it. Rejects if the store failed or the lease was lost. */
  done: Promise<Task>;
}

const READERS_POLL_MS = 50;
const MOST_BROKEN = 20_000;
const NOT_ADMITTED = { code: 'internal', hint: 'Submit the task again.' };

/** Holds leases, admits tasks fairly as slots come free, and runs them. */
export class Scheduler {
  readonly store: Store;
  readonly #options: SchedulerOptions;
  readonly #slots: FairSemaphore;
  readonly #mailRound: MailRound;
  readonly #threads = new ThreadTurns(this);
  readonly #takeovers = new Takeovers();
  /** Why each lease, by task and epoch, was left unreleased. */
  readonly #broken = new RecentlyUsed<unknown>(MOST_BROKEN);
  readonly #held = new Map<string, Held>();
  readonly #shares: Shares;
  readonly #taking = new Lines();
  readonly #readers = new Set<() => void>();
  #worker: Promise<Worker | undefined> | undefined;
  #closed = false;
  #drained = false;

  constructor(options: SchedulerOptions) {
    this.store = options.store;
    this.#options = options;
    this.#slots = new FairSemaphore(options.runningTasks);
    this.#shares = new Shares(options);
    this.#mailRound = new MailRound(this, options.adopts && !this.store.cluster);
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** Whether closing is over. Until then, tasks can still be read. */
  get drained(): boolean {
    return this.#drained;
  }

  held(id: string): Held | undefined {
    return this.#held.get(id);
  }

  /** Throws the error with which a task's run here ended, if nobody has taken it up since and no worker will. */
  checkNotStranded(row: TaskRow): void {
    const error = this.#broken.get(`${row.id} ${row.epoch}`);
    if (error && !this.isForWorkers(row)) throw error;
  }

  /**
   * Notes a reader of a task on another node, until the function that this gives is called.
   * Closing gives it the time that it gives a running task, and then calls `onDrained`.
   */
  addReader(onDrained: () => void): () => void {
    this.#readers.add(onDrained);
    return (): void => void this.#readers.delete(onDrained);
  }

  /** Whether a task is left to a cluster's workers, instead of running in the process that submits or answers it. */
  isForWorkers({ origin }: Pick<Submission, 'origin'>): boolean {
    return this.store.cluster !== undefined && origin !== 'cli';
  }

  /** Starts looking for other processes' answers and cancels and, in a cluster, for work. Any task does so too. */
  watchInbox(): void {
    if (this.#closed) return;
    this.#mailRound.start();
    const { cluster } = this.store;
    if (!cluster) return;
    this.#worker ??= import('./cluster/worker.js').then(({ takePart }) =>
      takePart(this, cluster, this.#options.runningTasks),
    );
  }

  /**
   * Records a new task and gives its id once that is on disk.
   * A message to a thread that waits on a question is its answer instead, and gives the id of the task that asked.
   */
  async submit(submission: Submission, program: Program, start: { id?: string; seed?: Seed } = {}): Promise<string> {
    const answered = submission.thread !== undefined && (await this.#threads.interject(submission));
    if (answered) return answered;
    if (this.#closed) throw runtimeClosed();
    // A cluster counts over all its nodes, as it records the task.
    const refusal = this.store.cluster ? undefined : this.#shares.refusal(submission);
    if (refusal) throw refusal;

    const journal = new LiveJournal(this.store, this.store.tasks.firstLease(start.id ?? newTaskId(), submission.user));
    journal.append('', 'task.submitted', { ...submission, images: keepImages(journal, submission.images) });
    if (start.seed) copyInto(journal, start.seed);
    const committed = journal.committed();
    if (this.isForWorkers(submission)) this.watchInbox();
    else this.#hold(new Execution(this.store, journal), program);
    await committed;
    return journal.lease.task;
  }

  /** Runs a task that nobody alive is running. Does nothing to one that is running, waiting or over. */
  async resume(id: string): Promise<void> {
    if (this.store.cluster?.works === false) {
      const row = await this.store.tasks.get(id);
      if (row && this.isForWorkers(row)) return;
    }
    await this.#take(id, async (row) => {
      const { first } = await this.store.journals.ends(row.id);
      return this.#options.programFor(first);
    });
  }

  /** Like `resume`, but leaves a task that this runtime cannot run to one that can. Tells whether it could. */
  async tryResume(id: string): Promise<boolean> {
    try {
      await this.resume(id);
      return true;
    } catch (error) {
      if (error instanceof ReachError && error.code === 'cannot_resume') return false;
      throw error;
    }
  }

  /** Gives false if the request already had an answer. */
  async answer(task: string, answer: Answer): Promise<boolean> {
    if (!(await this.store.inbox.answer(task, answer))) return false;
    const row = this.store.cluster && (await this.store.tasks.get(task));
    if (row && this.isForWorkers(row)) this.watchInbox();
    else await this.tryResume(task);
    await this.#deliverMail(task);
    return true;
  }

  /** Resolves once the task is cancelled or, if another process is running it, once that one has been told. */
  async cancel(id: string): Promise<void> {
    await this.store.inbox.cancel(id);
    await this.#deliverMail(id);
    // A run that was already stopping to wait leaves the cancel for the next holder.
    await this.#held.get(id)?.done;
    await this.#take(id, async () => undefined);
    await this.#held.get(id)?.done;
  }

  /** Lets running tasks go on for up to `drainMs`, then interrupts the rest, leaving them to be resumed. */
  async close(drainMs: number, linger?: () => Promise<void>): Promise<void> {
    this.#closed = true;
    const deadline = Date.now() + drainMs;
    const worker = await this.#worker;
    await worker?.stopFetching();
    await this.#taking.settled();
    const interrupt = setTimeout(() => {
      for (const { execution } of this.#held.values()) execution.stop({ kind: 'interrupted' });
    }, drainMs);
    await Promise.allSettled([...this.#held.values()].map(({ done }) => done));
    clearTimeout(interrupt);
    await worker?.close();
    while (this.#readers.size > 0 && Date.now() < deadline) await sleep(READERS_POLL_MS);
    await linger?.();
    this.#drained = true;
    for (const onDrained of this.#readers) onDrained();
    await this.#mailRound.stop();
  }

  /** Takes a task's lease if it is free. Takers of one task go one after another, so that it is held once. */
  #take(id: string, programFor: (row: TaskRow) => Promise<Program | undefined>): Promise<void> {
    return this.#taking.join(id, () => this.#claim(id, programFor));
  }

  async #claim(id: string, programFor: (row: TaskRow) => Promise<Program | undefined>): Promise<void> {
    if (this.#closed || this.#held.has(id)) return;
    const { tasks, journals, inbox } = this.store;
    const row = await tasks.get(id);
    if ((row?.status !== 'queued' && row?.status !== 'running') || (await tasks.isHeldElsewhere(row))) return;

    const program = await programFor(row);
    const lease = await tasks.claim(row);
    if (!lease) return;
    const journal = new LiveJournal(this.store, lease, await journals.read(id), (await journals.ends(id)).head);
    const execution = new Execution(this.store, journal);
    for (const mail of await inbox.mail(id)) execution.deliver(mail);
    this.#hold(execution, program && row.holder !== null ? onceStartIsStored(program) : program);
  }

  async #deliverMail(id: string): Promise<void> {
    await this.#taking.settled(id);
    for (const mail of await this.store.inbox.mail(id)) this.#held.get(id)?.execution.deliver(mail);
  }

  #hold(execution: Execution, program: Program | undefined): void {
    const held = { execution, done: this.#drive(execution, program) };
    this.#held.set(execution.task.id, held);
    this.#shares.add(execution.task, 1);
    this.watchInbox();
    // Whoever watches the task gets the error; an unwatched task must not take the process down.
    const { task, epoch } = execution.journal.lease;
    held.done.catch((error) => this.#broken.set(`${task} ${epoch}`, error));
  }

  async #drive(execution: Execution, program: Program | undefined): Promise<Task> {
    const { id } = execution.task;
    const admitted = program !== undefined && (await this.#admit(execution));
    if (admitted) execution.start(program);
    else execution.stop({ kind: 'interrupted' });

    const task = await execution.finish().finally(() => {
      this.#held.delete(id);
      this.#shares.add(execution.task, -1);
      if (admitted) this.#slots.release();
    });
    await this.#options.onStopped(task, execution);
    // An answer came in just as the task was about to wait for it.
    if (task.status === 'queued') await this.tryResume(id);
    return task;
  }

  async #admit(execution: Execution): Promise<boolean> {
    const { task, signal } = execution;
    try {
      if (task.thread !== undefined) await this.#threads.awaitTurn(execution);
      if (execution.journal.lease.epoch > 1) await this.#takeovers.admit(execution);
      if (!this.#slots.tryAcquire()) await this.#slots.acquire(task.user, signal);
      return true;
    } catch (error) {
      execution.stop({ kind: 'failed', failure: failureOf(error, NOT_ADMITTED) });
      return false;
    }
  }
}

/** Time first, so that new tasks sit together in the store's indexes. */
function newTaskId(): string {
  return Date.now().toString(36) + randomUUID().slice(-12);
}
