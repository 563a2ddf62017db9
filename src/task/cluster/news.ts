import { addAbortListener } from 'node:events';
import type { Fragment, Signals } from '../../store/postgres/signals.js';
import type { Scheduler } from '../scheduler.js';
import { Bell } from './bell.js';

/** How soon a signal that was lost is made up for. */
const POLL_MS = 5000;

/** What may have changed in a task, and the text that has come. */
export interface Heard {
  status: boolean;
  events: boolean;
  fragments: Fragment[];
}

/** Gathers the signals about a task for one reader. */
export class News implements Disposable {
  readonly #signals: Signals;
  readonly #bell = new Bell();
  readonly #stops: (() => void)[] = [];
  #heard: Heard = { status: false, events: false, fragments: [] };

  constructor(scheduler: Scheduler, signals: Signals, signal: AbortSignal | undefined) {
    this.#signals = signals;
    this.#stops.push(scheduler.addReader(() => this.#note('status')));
    const listener = signal && addAbortListener(signal, () => this.#bell.ring());
    if (listener) this.#stops.push(() => listener[Symbol.dispose]());
  }

  /** Listens for one more kind of signal. */
  of(kind: 'status' | 'events' | 'text', task: string): this {
    this.#stops.push(this.#signals.on<Fragment>(`${kind} ${task}`, (fragment) => this.#note(kind, fragment)));
    return this;
  }

  /** All since the last call, waiting a while if there is nothing yet. */
  async next(): Promise<Heard> {
    const rung = await this.#bell.wait(POLL_MS);
    const heard = this.#heard;
    this.#heard = { status: false, events: false, fragments: [] };
    return rung ? heard : { ...heard, status: true };
  }

  [Symbol.dispose](): void {
    for (const stop of this.#stops) stop();
  }

  #note(kind: 'status' | 'events' | 'text', fragment?: Fragment): void {
    if (kind === 'text') this.#heard.fragments.push(fragment as Fragment);
    else this.#heard[kind] = true;
    this.#bell.ring();
  }
}
