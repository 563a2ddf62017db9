import { messageOf } from '../../base/error.js';
import { head } from '../../base/text.js';
import { warn } from '../../base/warn.js';
import { isFinal, type Submission } from '../../journal/task.js';
import type { Memory } from '../../store/memory-store.js';
import type { Store } from '../../store/store.js';
import type { Finder } from '../finder.js';
import { essence, memoryId, userScope } from '../identity.js';
import { inputOf } from '../recall.js';
import { Backlog, type Job, type Order } from './backlog.js';
import { type Lessons, lessonsOf, summaryText } from './lessons.js';
import type { Review } from './review.js';
import { mayReplace } from './rivalry.js';

/** What a learner needs from the runtime. */
export interface Tutor {
  isClosing(): boolean;
  /** Starts the review of a task, and gives its id, or nothing if this runtime lacks the task's agent. */
  startReview(of: Submission & { id: string }, review: Review): Promise<string | undefined>;
  /** Resumes a review if nobody is running it, and resolves when it has stopped here. */
  followReview(id: string): Promise<void>;
}

/** What one finished task leaves. */
interface Harvest {
  task: Submission & { id: string };
  lessons: Lessons;
  facts: Memory[];
  confirmed: Memory[];
  summary: Memory | undefined;
}

const LONGEST_REVIEWED_ANSWER = 6_000;
const CONSIDERED = 20;
const OLDER_PER_FACT = 3;

/**
 * Learns from finished tasks in two stages. Noting takes a millisecond and no model: it stores the user's statements
 * and a summary. A review follows only where a model has something to judge.
 */
export class Learner {
  readonly #backlog: Backlog;
  readonly #store: Store;
  readonly #finder: Finder;
  readonly #tutor: Tutor;
  readonly #noting = new Set<Promise<unknown>>();
  readonly #reviewing = new Map<string, Promise<unknown>>();
  #recovered: Promise<void> | undefined;

  constructor(store: Store, finder: Finder, tutor: Tutor) {
    this.#backlog = new Backlog(store.database);
    this.#store = store;
    this.#finder = finder;
    this.#tutor = tutor;
  }

  /** Promises that a task will be learned from once it has ended, by this process or a later one. */
  expect(task: string, order: Order): Promise<void> {
    return this.#backlog.enter(task, order);
  }

  /** Learns from a task that has ended or, with none given, from all that wait. It does not wait for that. */
  learn(task?: string): void {
    const noting = this.#noteDue(task).then((jobs) => {
      for (const job of jobs) this.#startReviewing(job);
    });
    const settled = noting.catch(warnOfFailure).finally(() => this.#noting.delete(settled));
    this.#noting.add(settled);
  }

  /** Resolves when the tasks that have ended are noted, which includes those that a crash cut off. */
  async noted(): Promise<void> {
    this.#recovered ??= this.#noteDue().then(() => {}, warnOfFailure);
    await Promise.all([this.#recovered, ...this.#noting]);
  }

  /** Resolves when nothing is being noted or reviewed. */
  async idle(): Promise<void> {
    await Promise.all([this.#recovered, ...this.#noting]);
    await Promise.all(this.#reviewing.values());
  }

  async #noteDue(task?: string): Promise<Job[]> {
    const jobs = await this.#backlog.due(task);
    // One job that keeps failing must not hold up those behind it, which may be other users'.
    for (const job of jobs.filter(({ noted }) => !noted)) await this.#note(job).catch(warnOfFailure);
    return jobs.filter(({ noted }) => noted);
  }

  async #note(job: Job): Promise<void> {
    const harvest = await this.#harvest(job);
    if (!harvest) return this.#backlog.finish(job.task);
    const { task, lessons, facts, confirmed, summary } = harvest;
    await this.#finder.put(userScope(task.user), [...facts, ...confirmed, ...(summary ? [summary] : [])]);
    if (facts.length === 0 && lessons.longAnswer === undefined) return this.#backlog.finish(job.task);
    await this.#backlog.markNoted(job.task);
    job.noted = true;
  }

  #startReviewing(job: Job): void {
    if (this.#reviewing.has(job.task)) return;
    const forget = (): boolean => this.#reviewing.delete(job.task);
    this.#reviewing.set(job.task, this.#review(job).catch(warnOfFailure).finally(forget));
  }

  async #review(job: Job): Promise<void> {
    let id = job.review ?? undefined;
    if (id === undefined) {
      const harvest = await this.#harvest(job);
      const review = harvest && (await this.#reviewOf(harvest, job.order));
      // Closing takes the embedder away, so the search for older facts may have missed some.
      if (this.#tutor.isClosing()) return;
      if (!review) return this.#backlog.finish(job.task);
      id = await this.#tutor.startReview(harvest.task, review);
      if (id === undefined) return;
      await this.#backlog.markReviewed(job.task, id);
    }
    await this.#tutor.followReview(id);
    const row = await this.#store.tasks.get(id);
    if (!row || isFinal(row.status)) await this.#backlog.finish(job.task);
  }

  /** A task that was cancelled teaches nothing. */
  async #harvest({ task: id, order }: Job): Promise<Harvest | undefined> {
    const events = await this.#store.journals.read(id);
    const [first] = events;
    const last = events.findLast((event) => event.type === 'task.finished');
    if (first?.type !== 'task.submitted' || !last || last.status === 'cancelled') return undefined;

    const { user, agent, thread } = first;
    const lessons = lessonsOf(inputOf(first, events), first, last, events);
    const inherited = thread !== undefined && (await this.#store.tasks.isThreadTainted(user, thread));
    const tainted = inherited || last.tainted === true;
    const memory = (kind: Memory['kind'], text: string): Memory => ({
      id: memoryId(user, kind, order.within.agent, order.within.thread, essence(text)),
      ...{ kind, text, at: first.at, source: `task:${id}`, agent, thread },
      tainted: tainted && kind !== 'fact',
    });
    return {
      task: { ...first, id },
      lessons,
      facts: lessons.statements.map((text) => memory('fact', text)),
      confirmed: lessons.confirmations.map((text) => memory('conclusion', text)),
      summary: lessons.summary && memory('summary', summaryText(lessons.summary)),
    };
  }

  async #reviewOf(harvest: Harvest, order: Order): Promise<Review | undefined> {
    const { task, lessons, facts, summary } = harvest;
    const review: Review = { agent: task.agent };
    const older = await this.#olderFacts(harvest, order);
    if (older.length > 0) review.facts = { fresh: facts.map(({ id }) => id), older };
    if (lessons.longAnswer && lessons.summary && summary) {
      const text = head(lessons.longAnswer, LONGEST_REVIEWED_ANSWER);
      const { id: summaryId, tainted } = summary;
      review.answer = { text, tainted, summaryId, summary: lessons.summary, confidence: order.confidence };
    }
    return review.facts || review.answer ? review : undefined;
  }

  /** What the same person said earlier that the new facts may replace. */
  async #olderFacts({ task, facts }: Harvest, { within }: Order): Promise<string[]> {
    const scope = userScope(task.user);
    const speaker = task.speaker === undefined ? '' : `${task.speaker}: `;
    const older = new Set<string>();
    for (const { text, at } of facts) {
      const lookup = { query: text, limit: CONSIDERED, filter: { ...within, until: at }, timeless: true };
      const { found } = await this.#finder.search([scope], lookup);
      const rivals = found
        .filter(({ kind, related, tainted }) => related && !tainted && (kind === 'fact' || kind === 'note'))
        .filter((memory) => memory.text.startsWith(speaker) && mayReplace(text, memory.text));
      for (const { id } of rivals.slice(0, OLDER_PER_FACT)) older.add(id);
    }
    return [...older];
  }
}

function warnOfFailure(error: unknown): void {
  warn('learning_failed', `Learning from a task failed, and will be tried again later: ${messageOf(error)}`);
}
