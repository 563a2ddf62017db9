/** Counts the activities that can make progress by themselves. */
export interface Workload {
  changeBy(difference: number): void;
}

/**
 * A step in flight, or a wait inside one. An activity is busy only while nothing is open beneath it:
 * a script whose one nested call waits for a person is not keeping the task alive.
 */
export class Activity {
  /** Hears when the first nested activity opens (true) and when the last one ends (false). */
  onNesting: ((nested: boolean) => void) | undefined;
  /** Cuts off this activity and all beneath it, apart from the rest of the task. */
  readonly signal: AbortSignal | undefined;

  readonly #workload: Workload;
  readonly #parent: Activity | undefined;
  /** 1 for work, 0 for a wait. */
  readonly #weight: number;
  #keys: Set<string> | undefined;
  #children = 0;
  #ended = false;

  constructor(workload: Workload, kind: 'work' | 'wait', parent?: Activity, signal = parent?.signal) {
    this.signal = signal;
    this.#workload = workload;
    this.#parent = parent;
    this.#weight = kind === 'work' ? 1 : 0;
    workload.changeBy(this.#weight);
    if (parent) parent.#nest(1);
  }

  /** True for a step that was given up on, such as a tool that timed out. It may start nothing more. */
  get ended(): boolean {
    return this.#ended || this.signal?.aborted === true;
  }

  open(kind: 'work' | 'wait', signal?: AbortSignal): Activity {
    return new Activity(this.#workload, kind, this, signal);
  }

  end(): void {
    this.#ended = true;
    if (this.#parent) this.#parent.#nest(-1);
    if (this.#children === 0) this.#workload.changeBy(-this.#weight);
  }

  /** Notes a step's path, giving false if this activity or one round it has used it before. */
  useKey(path: string): boolean {
    for (let outer = this.#parent; outer; outer = outer.#parent) if (outer.#keys?.has(path)) return false;
    this.#keys ??= new Set();
    return this.#keys.size < this.#keys.add(path).size;
  }

  #nest(difference: 1 | -1): void {
    this.#children += difference;
    const crossed = this.#children === (difference === 1 ? 1 : 0);
    if (!crossed || this.#ended) return;
    this.#workload.changeBy(-difference * this.#weight);
    this.onNesting?.(difference === 1);
  }
}
