import type { StoredEvent } from './events.js';
import type { ModelUsage } from './message.js';
import type { Usage } from './task.js';

/** Adds up what a task has used, one event at a time. */
export class UsageMeter {
  readonly #totals: Usage = {
    steps: 0,
    toolCalls: 0,
    inputTokens: 0,
    outputTokens: 0,
    cachedTokens: 0,
    reasoningTokens: 0,
    seconds: 0,
    cost: 0,
  };
  readonly #calls = new Set<string>();
  #runningMs = 0;
  #running = false;
  #lastAt = 0;

  /** The totals up to the last event. They keep changing. */
  get usage(): Readonly<Usage> {
    return this.#totals;
  }

  /** A copy of the totals, with the current run counted up to a moment. */
  usageAt(now: number): Usage {
    const sinceLast = this.#running ? Math.max(0, now - this.#lastAt) : 0;
    return { ...this.#totals, seconds: (this.#runningMs + sinceLast) / 1000 };
  }

  add(event: StoredEvent): void {
    this.#clock(event);
    if (event.copied) return;
    if (event.type === 'model.finished') this.#addModelCall(event.reply.usage);
    // A call that is run again after a resume is still one call.
    if (event.type === 'tool.started') this.#totals.toolCalls = this.#calls.add(event.path).size;
  }

  /** Counts the time from each start to the last event of that run, so the gap after a crash is left out too. */
  #clock({ type, at }: StoredEvent): void {
    if (this.#running && type !== 'task.started') this.#runningMs += Math.max(0, at - this.#lastAt);
    if (type.startsWith('task.')) this.#running = type === 'task.started';
    this.#lastAt = at;
    this.#totals.seconds = this.#runningMs / 1000;
  }

  #addModelCall(used: ModelUsage): void {
    const totals = this.#totals;
    totals.steps++;
    totals.inputTokens += used.inputTokens;
    totals.outputTokens += used.outputTokens;
    totals.cachedTokens += used.cachedTokens ?? 0;
    totals.reasoningTokens += used.reasoningTokens ?? 0;
    totals.cost = totals.cost === undefined || used.cost === undefined ? undefined : totals.cost + used.cost;
  }
}
