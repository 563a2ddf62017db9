import type { StoredEvent, TaskEvent } from '../../journal/events.js';
import type { Fragment } from '../../store/postgres/signals.js';
import { Feed } from '../feed.js';

/** Rebuilds the feed of a task on another node. Fragments may be lost, late or repeated; the deltas still add up. */
export class Mirror {
  /** That of the last stored event. */
  seq: number;
  readonly #feed = new Feed([]);
  readonly #reader = this.#feed.subscribe(0);
  readonly #finished = new Set<string>();

  constructor(seq: number) {
    this.seq = seq;
  }

  /** Whether part of a reply has been given and the rest has not. */
  get midReply(): boolean {
    return this.#feed.partial.size > 0;
  }

  publish(events: StoredEvent[]): void {
    for (const event of events) {
      if (event.type === 'model.finished') this.#finished.add(event.path);
      this.#feed.publish(event);
      this.seq = event.seq;
    }
  }

  add({ path, offset, text }: Fragment): void {
    const known = this.#feed.partial.get(path) ?? '';
    if (this.#finished.has(path) || offset > known.length) return;
    const told = known.slice(0, offset) + text;
    if (!known.startsWith(told)) this.#feed.replace(path, told);
  }

  /** Everything since the last call. */
  take(): TaskEvent[] {
    return this.#reader.take();
  }
}
