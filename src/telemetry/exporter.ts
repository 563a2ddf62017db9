import { messageOf } from '../base/error.js';
import { warn } from '../base/warn.js';
import type { StoredEvent } from '../journal/events.js';
import type { TraceContext } from '../journal/trace-context.js';
import type { TelemetryConfig } from './config.js';
import { otlpAttributes, otlpSpans } from './spans.js';

const BATCH_MS = 1000;
const BATCH_SPANS = 1000;
const MOST_WAITING_SPANS = 50_000;
const TIMEOUT_MS = 10_000;

/** Sends finished tasks' spans to a collector, in batches. A collector that is down costs spans, never a task. */
export class Exporter {
  readonly #config: TelemetryConfig;
  #waiting: object[] = [];
  #timer: NodeJS.Timeout | undefined;
  #sending: Promise<void> = Promise.resolve();
  #failing = false;

  constructor(config: TelemetryConfig) {
    this.#config = config;
  }

  add(task: string, trace: TraceContext, events: readonly StoredEvent[]): void {
    if (this.#waiting.length >= MOST_WAITING_SPANS) return;
    for (const span of otlpSpans(task, trace, events, this.#config.content)) this.#waiting.push(span);
    this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#sending = this.#sending.then(() => this.#drain());
    return this.#sending;
  }

  async #drain(): Promise<void> {
    try {
      while (this.#waiting.length > 0) await this.#send(this.#waiting.splice(0, BATCH_SPANS));
    } catch (error) {
      const cause = error instanceof Error ? (error.cause ?? error) : error;
      const { origin } = new URL(this.#config.endpoint);
      if (!this.#failing)
        warn('spans_dropped', `Spans cannot be sent to ${origin}, and are dropped: ${messageOf(cause)}`);
      this.#failing = true;
      this.#waiting = [];
    }
  }

  async #send(spans: object[]): Promise<void> {
    const { endpoint, headers, service } = this.#config;
    const resource = { attributes: otlpAttributes({ 'service.name': service }) };
    const response = await fetch(endpoint.replace(/(\/v1\/traces)?\/?$/, '/v1/traces'), {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify({ resourceSpans: [{ resource, scopeSpans: [{ scope: { name: 'agent-reach' }, spans }] }] }),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    this.#failing = false;
  }
}
