import { destination, type Logger, pino, stdTimeFunctions } from 'pino';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Runtime, StoredEvent } from '../index.js';
import type { Gates } from './router.js';

const SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800];

/** Logs as JSON lines on stderr. */
export function jsonLog(level: string): Logger {
  const formatters = { level: (label: string): object => ({ level: label }) };
  return pino({ level, formatters, base: undefined, timestamp: stdTimeFunctions.isoTime }, destination(2));
}

/** Turns requests and committed events into metrics and log lines. Neither ever holds what a user or a model wrote. */
export class Monitor {
  readonly metrics = new Registry();
  readonly #reach: Runtime;
  readonly #log: Logger;
  readonly #requests = this.#seconds('http_request', 'Time until the response began', ['method', 'route', 'status']);
  readonly #tasks = this.#seconds('task', 'Running time of the tasks that have ended', ['agent', 'status']);
  readonly #modelCalls = this.#seconds('model_call', 'Time of each model call', ['model']);
  readonly #toolCalls = this.#seconds('tool_call', 'Time of each tool call', ['tool', 'status']);
  readonly #tokens = this.#counter('tokens', 'Tokens used', ['model', 'direction']);
  readonly #cost = this.#counter('cost_dollars', 'Cost of the model calls whose price is known', ['model']);

  constructor(reach: Runtime, log: Logger) {
    this.#reach = reach;
    this.#log = log;
    this.#gauge('reach_tasks', 'Unfinished tasks, over all processes', 'status', () => reach.activity.backlog());
    this.#gauge('reach_memory_bytes', 'Memory of this process', 'kind', async () => ({ ...process.memoryUsage() }));
  }

  answered({ route: { method, path }, status, seconds, user, taskId }: Parameters<Gates['answered']>[0]): void {
    this.#requests.observe({ method, route: path, status }, seconds);
    if (status === 200 && (path === '/healthz' || path === '/metrics')) return;
    this.#log.info({ method, route: path, status, ms: Math.round(seconds * 1000), user, taskId }, 'request');
  }

  /** Takes in the runtime's events for as long as it is open, so that tasks which end during a drain are logged too. */
  watchTasks(): void {
    this.#reach.activity.listen((event, task) => this.#committed(event, task));
  }

  #committed(event: StoredEvent, { id: taskId, user, agent }: { id: string; user: string; agent: string }): void {
    switch (event.type) {
      case 'model.finished': {
        const { model, usage } = event.reply;
        this.#modelCalls.observe({ model }, event.durationMs / 1000);
        this.#tokens.inc({ model, direction: 'input' }, usage.inputTokens);
        this.#tokens.inc({ model, direction: 'output' }, usage.outputTokens);
        this.#cost.inc({ model }, usage.cost ?? 0);
        break;
      }
      case 'tool.finished': {
        // A call that never started may name any tool at all, and labels must stay few.
        const tool = event.args === undefined ? event.name : '(refused)';
        this.#toolCalls.observe({ tool, status: event.status }, event.durationMs / 1000);
        break;
      }
      case 'task.finished': {
        const { status, usage } = event;
        const code = event.status === 'failed' ? event.failure.code : undefined;
        this.#tasks.observe({ agent, status }, usage.seconds);
        this.#log[code ? 'warn' : 'info']({ taskId, user, agent, status, code, usage }, event.type);
        break;
      }
      case 'task.waiting':
      case 'task.interrupted':
        this.#log.info({ taskId, user, agent }, event.type);
    }
  }

  #seconds(name: string, help: string, labelNames: string[]): Histogram {
    return new Histogram({
      name: `reach_${name}_seconds`,
      help,
      labelNames,
      buckets: SECONDS,
      registers: [this.metrics],
    });
  }

  #counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name: `reach_${name}_total`, help, labelNames, registers: [this.metrics] });
  }

  #gauge(name: string, help: string, label: string, read: () => Promise<Record<string, number>>): Gauge {
    return new Gauge({
      name,
      help,
      labelNames: [label],
      registers: [this.metrics],
      async collect(): Promise<void> {
        for (const [key, value] of Object.entries(await read())) this.set({ [label]: key }, value);
      },
    });
  }
}
