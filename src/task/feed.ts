import type { StoredEvent, TaskEvent } from '../journal/events.js';
import { spokenText } from '../journal/folds.js';

/** Stored events as a subscriber who missed the deltas gets them: each reply's text comes first, in one piece. */
export function withText(events: readonly StoredEvent[]): TaskEvent[] {
  return events.flatMap((event): TaskEvent[] => {
    const text = spokenText(event);
    return text === '' ? [event] : [{ type: 'text.delta', path: event.path, text }, event];
  });
}

/** One reader's place in a feed. */
class Subscription {
  #queue: TaskEvent[];
  #ended = false;
  #wake: PromiseWithResolvers<void> | undefined;

  constructor(backlog: TaskEvent[]) {
    this.#queue = backlog;
  }

  /** Everything since the last call, waiting if there is nothing yet. Empty once the feed has ended. */
  async next(): Promise<TaskEvent[]> {
    if (this.#queue.length === 0 && !this.#ended) {
      this.#wake = Promise.withResolvers<void>();
      await this.#wake.promise;
    }
    return this.take();
  }

  /** Everything since the last call, without waiting. */
  take(): TaskEvent[] {
    const events = this.#queue;
    this.#queue = [];
    return events;
  }

  /** Unread deltas are merged, so a slow reader holds no more than the task itself does. */
  push(event: TaskEvent): void {
    const last = this.#queue.at(-1);
    if (event.type === 'text.delta' && last?.type === 'text.delta' && last.path === event.path) {
      this.#queue[this.#queue.length - 1] = { type: 'text.delta', path: last.path, text: last.text + event.text };
      return;
    }
    this.#queue.push(event);
    this.#notify();
  }

  end(): void {
    this.#ended = true;
    this.#notify();
  }

  #notify(): void {
    this.#wake?.resolve();
    this.#wake = undefined;
  }
}

/** A running task's events for its readers: text as it arrives, and stored events once they are committed. */
export class Feed {
  /** Hears of each delta, with its place in its reply. */
  onText: ((path: string, offset: number, text: string) => void) | undefined;
  readonly #events: readonly StoredEvent[];
  readonly #subscriptions = new Set<Subscription>();
  readonly #partial = new Map<string, string>();
  #published: number;
  #ended = false;

  /** `events` is the journal's own list, of which all that is there now counts as published. */
  constructor(events: readonly StoredEvent[]) {
    this.#events = events;
    this.#published = events.length;
  }

  /** The text so far of each reply that is still arriving. */
  get partial(): ReadonlyMap<string, string> {
    return this.#partial;
  }

  /** Starts after the event with `seq`. */
  subscribe(seq: number): Subscription {
    const subscription = new Subscription(withText(this.#events.slice(seq, this.#published)));
    for (const [path, text] of this.#partial) subscription.push({ type: 'text.delta', path, text });
    if (this.#ended) subscription.end();
    this.#subscriptions.add(subscription);
    return subscription;
  }

  unsubscribe(subscription: Subscription): void {
    this.#subscriptions.delete(subscription);
  }

  text(path: string, text: string): void {
    if (text === '') return;
    const before = this.#partial.get(path) ?? '';
    this.#partial.set(path, before + text);
    this.onText?.(path, before.length, text);
    this.#send({ type: 'text.delta', path, text });
  }

  withdraw(path: string): void {
    if (this.#partial.delete(path)) this.#send({ type: 'text.withdrawn', path });
  }

  publish(event: StoredEvent): void {
    if (event.type === 'model.finished') {
      // The model may not have streamed, or a hook may have changed its text.
      this.replace(event.path, spokenText(event));
      this.#partial.delete(event.path);
    }
    this.#published = event.seq;
    this.#send(event);
  }

  end(): void {
    this.#ended = true;
    for (const subscription of this.#subscriptions) subscription.end();
  }

  /** Makes the deltas at a path add up to `text`. */
  replace(path: string, text: string): void {
    if (!text.startsWith(this.#partial.get(path) ?? '')) this.withdraw(path);
    this.text(path, text.slice(this.#partial.get(path)?.length));
  }

  #send(event: TaskEvent): void {
    for (const subscription of this.#subscriptions) subscription.push(event);
  }
}
