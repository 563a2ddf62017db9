import type { Json, JsonObject } from '../../base/json.js';
import type { StoredEvent } from '../../journal/events.js';

/**
 * A workflow's variables, as a fold over the journal. Parallel branches change them in an order that only the journal
 * knows, so a node reads them as of its own start, and sees the same on every resume.
 */
export class Variables {
  readonly #changes = new Map<string, { seq: number; value: Json }[]>();

  /** `graph` is the path of the workflow's `graph.declared`. */
  constructor(initial: JsonObject, graph: string, events: readonly StoredEvent[]) {
    for (const [name, value = null] of Object.entries(initial)) this.#changes.set(name, [{ seq: 0, value }]);
    for (const event of events) if (event.type === 'node.finished' && event.graph === graph) this.add(event);
  }

  /** Takes in the changes of an event, and gives it back. */
  add(event: StoredEvent<'node.finished'>): StoredEvent<'node.finished'> {
    const { seq, set = {} } = event;
    for (const [name, value = null] of Object.entries(set)) this.#changes.get(name)?.push({ seq, value });
    return event;
  }

  /** A variable's value just before an event, or now. */
  get(name: string, seq = Number.POSITIVE_INFINITY): Json {
    const changes = this.#changes.get(name) ?? [];
    // On a resume every later change is known already, so a scan for each node would be quadratic.
    let [low, high] = [0, changes.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((changes[middle]?.seq ?? 0) < seq) low = middle;
      else high = middle;
    }
    return changes[low]?.value ?? null;
  }
}
