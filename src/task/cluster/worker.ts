import { messageOf, ReachError } from '../../base/error.js';
import { warn } from '../../base/warn.js';
import { isSettled } from '../../journal/task.js';
import type { Cluster } from '../../store/postgres/cluster.js';
import type { Job } from '../../store/postgres/queue.js';
import type { Scheduler } from '../scheduler.js';
import { Bell } from './bell.js';
import { relayText } from './relay.js';

const POLL_MS = 1000;
const TOUCH_MS = 2000;
/** Taken a few at a time, a burst is spread over all workers. */
const MOST_FETCHED = 32;
/** A task that someone else still holds is looked at again after this. */
const LOOK_AGAIN_SECONDS = 2;
/** A skill that failed to load may come back, so no kind of task is ruled out for good. */
const PASS_OVER_MS = 30_000;

/** Starts a runtime's part in a cluster: it relays the text of its tasks and, if it is a worker, takes more. */
export function takePart(scheduler: Scheduler, cluster: Cluster, slots: number): Worker | undefined {
  relayText(scheduler, cluster.node.signals);
  return cluster.works ? new Worker(scheduler, cluster, slots) : undefined;
}

/** Takes tasks from the cluster's queue while it has room, and holds each job for as long as its task runs here. */
export class Worker {
  readonly #scheduler: Scheduler;
  readonly #cluster: Cluster;
  readonly #slots: number;
  readonly #bell = new Bell();
  readonly #jobs = new Map<Job, Promise<void>>();
  /** The kinds of task whose agent or tools this runtime lacks. */
  readonly #foreign = new Set<string>();
  readonly #fetching: Promise<void>;
  readonly #heart: NodeJS.Timeout;
  #finished: Job[] = [];

  constructor(scheduler: Scheduler, cluster: Cluster, slots: number) {
    this.#scheduler = scheduler;
    this.#cluster = cluster;
    this.#slots = slots;
    cluster.node.slots = slots;
    cluster.node.signals.on('work', () => this.#bell.ring());
    // What fails in an outage is done again by the next round.
    this.#heart = setInterval(() => cluster.queue.touch([...this.#jobs.keys()]).catch(() => {}), TOUCH_MS);
    this.#fetching = this.#fetch();
  }

  /** Resolves when the scheduler has closed and no more jobs are being taken. */
  async stopFetching(): Promise<void> {
    this.#cluster.node.slots = 0;
    this.#bell.ring();
    await this.#fetching;
  }

  /** Gives back the jobs of tasks that were interrupted. */
  async close(): Promise<void> {
    await Promise.all(this.#jobs.values());
    clearInterval(this.#heart);
    await this.#removeFinished();
  }

  async #fetch(): Promise<void> {
    while (!this.#scheduler.closed) {
      const wanted = Math.min(this.#slots - this.#jobs.size, MOST_FETCHED);
      const [jobs] = await Promise.all([
        wanted > 0 ? this.#cluster.queue.fetch(wanted, [...this.#foreign]).catch(() => []) : [],
        this.#removeFinished(),
      ]);
      for (const job of jobs) this.#jobs.set(job, this.#serve(job));
      if (jobs.length < MOST_FETCHED) await this.#bell.wait(POLL_MS);
    }
  }

  async #removeFinished(): Promise<void> {
    const jobs = this.#finished;
    this.#finished = [];
    await this.#cluster.queue.remove(jobs).catch(() => {});
  }

  /** A job that this fails to settle is simply no longer touched, so the queue hands it out again. */
  async #serve(job: Job): Promise<void> {
    try {
      const delay = await this.#run(job);
      if (delay !== undefined) await this.#putBack(job.data.task, delay);
      this.#finished.push(job);
    } catch (error) {
      warn('task_stopped', `Task ${job.data.task} stopped, and will be taken up again: ${messageOf(error)}`);
    } finally {
      this.#jobs.delete(job);
      this.#bell.ring();
    }
  }

  /** Gives the seconds after which the task needs looking at again, or nothing if it has ended or waits. */
  async #run({ data: { task }, groupId }: Job): Promise<number | undefined> {
    const scheduler = this.#scheduler;
    if (scheduler.held(task)) return LOOK_AGAIN_SECONDS;
    if (!(await scheduler.tryResume(task))) {
      this.#foreign.add(groupId as string);
      setTimeout(() => this.#foreign.delete(groupId as string), PASS_OVER_MS).unref();
      return 0;
    }
    try {
      for (let held = scheduler.held(task); held; held = scheduler.held(task)) {
        if (isSettled((await held.done).status)) return undefined;
      }
    } catch (error) {
      if (!(error instanceof ReachError && error.code === 'lease_lost')) throw error;
    }
    return scheduler.closed ? 0 : LOOK_AGAIN_SECONDS;
  }

  /** The queue itself leaves out a task that has ended or waits. */
  async #putBack(task: string, seconds: number): Promise<void> {
    const { database, queue, node } = this.#cluster;
    await database.transaction((sql) => queue.enqueue(sql, [task], seconds));
    if (seconds === 0) node.signals.send('work');
  }
}
