import { ReachError } from '../base/error.js';
import { digest, link } from '../journal/chain.js';
import { type EventType, eventOf, type Payloads, type StoredEvent } from '../journal/events.js';
import { UsageMeter } from '../journal/usage.js';
import type { Append, AppendResult, Lease } from '../store/append.js';
import type { Writer } from '../store/group-commit.js';
import type { Store } from '../store/store.js';
import { Feed } from './feed.js';

interface Batch extends Omit<Append, 'agent' | 'thread' | 'events'> {
  done: PromiseWithResolvers<AppendResult>;
}

const NOTHING_PENDING = Promise.resolve<AppendResult>('stored');

/** The journal of a task whose lease we hold. Appending is immediate in memory, and committed with the next group. */
export class LiveJournal implements Writer {
  readonly lease: Lease;
  readonly events: StoredEvent[] = [];
  readonly meter = new UsageMeter();
  readonly feed: Feed;
  /** Called if a commit fails or the lease turns out to be lost. Nothing more can be appended then. */
  onBroken: (error: unknown) => void = () => {};

  readonly #store: Store;
  readonly #byPath = new Map<string, StoredEvent[]>();
  #head: string;
  #gathering: Batch | undefined;
  #committing: Batch | undefined;
  #committed = NOTHING_PENDING;
  #closed = false;
  #broken = false;

  /** For a task that has run before, `events` is its journal and `head` the hash of the last one. */
  constructor(store: Store, lease: Lease, events: StoredEvent[] = [], head: string = lease.task) {
    this.#store = store;
    this.lease = lease;
    this.#head = head;
    for (const event of events) this.#remember(event);
    this.feed = new Feed(this.events);
  }

  /** The events at a path, in order. */
  at(path: string): readonly StoredEvent[] | undefined {
    return this.#byPath.get(path);
  }

  append<T extends EventType>(path: string, type: T, payload: Payloads[T]): StoredEvent<T> {
    const text = JSON.stringify(payload);
    const event = eventOf({ type, seq: this.events.length + 1, at: Date.now(), path }, payload);
    const hash = link(this.#head, event, digest(text));
    this.#batch().entries.push({ event: event as StoredEvent, payload: text, hash });
    this.#head = hash;
    this.#remember(event as StoredEvent);
    return event;
  }

  /** What names an approval or question that is about to be appended. */
  nextRequest(): { id: string; taskId: string } {
    return { id: `${this.lease.task}-${this.events.length + 1}`, taskId: this.lease.task };
  }

  /** Stores a big value once for this user, with the next commit. `id` is its digest. */
  keep(content: string, id: string = digest(content)): string {
    this.#batch().artifacts.push({ id, content });
    return id;
  }

  /** Resolves once everything appended so far is committed. */
  committed(): Promise<AppendResult> {
    return this.#committed;
  }

  /** Refuses any later append, such as the result of a tool that outlived its task. */
  close(): void {
    this.#closed = true;
  }

  take(): Append {
    const batch = this.#gathering as Batch;
    this.#gathering = undefined;
    this.#committing = batch;
    // What was gathered behind a failed commit would leave a hole in the chain.
    const { entries = [], artifacts = [] } = this.#broken ? {} : batch;
    const { agent, thread } = this.events[0] as StoredEvent<'task.submitted'>;
    return { lease: this.lease, agent, thread, entries, events: this.events, artifacts };
  }

  stored(result: AppendResult): void {
    if (result === 'stale' || this.#broken) {
      this.failed(leaseLost(this.lease.task));
      return;
    }
    const batch = this.#committing as Batch;
    this.#committing = undefined;
    for (const { event } of batch.entries) this.feed.publish(event);
    batch.done.resolve(result);
  }

  failed(error: unknown): void {
    this.#broken = true;
    this.#closed = true;
    this.onBroken(error);
    this.#committing?.done.reject(error);
    this.#gathering?.done.reject(error);
  }

  #batch(): Batch {
    if (this.#closed) throw taskEnded(this.lease.task);
    if (this.#gathering) return this.#gathering;

    const done = Promise.withResolvers<AppendResult>();
    // Nobody has to wait for a commit: `onBroken` hears of a failure in any case.
    done.promise.catch(() => {});
    this.#committed = done.promise;
    this.#gathering = { lease: this.lease, entries: [], artifacts: [], done };
    this.#store.commits.enlist(this);
    return this.#gathering;
  }

  #remember(event: StoredEvent): void {
    this.events.push(event);
    this.meter.add(event);
    const siblings = this.#byPath.get(event.path);
    if (siblings) siblings.push(event);
    else this.#byPath.set(event.path, [event]);
  }
}

function leaseLost(task: string): ReachError {
  const message = `Another process has taken over task ${task}.`;
  return new ReachError({ code: 'lease_lost', message, hint: 'Watch the task: it goes on there.' });
}

function taskEnded(task: string): ReachError {
  const message = `Task ${task} is no longer running here, so nothing more can be recorded.`;
  return new ReachError({ code: 'task_ended', message, hint: 'Stop working when the signal aborts.' });
}
