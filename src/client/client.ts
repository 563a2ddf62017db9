import { createParser } from 'eventsource-parser';
import type { Change, Failure, StoredEvent, Task, TaskEvent } from '../index.js';
import { ApiError, errorOf } from './error.js';
import type { Extras, Operation, TaskBody } from './operations.js';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;
/** About two minutes' worth, which outlasts a restart. */
const MOST_RECONNECTS = 30;

/** The options of a `Client`. */
export interface ClientOptions {
  /** Where the server is, such as `http://127.0.0.1:7700`. */
  url: string;
  key: string;
  /** With a backend key, the end user to act for. */
  user?: string;
  fetch?: typeof fetch;
}

type AnyInput = Extras & { params?: Record<string, string>; query?: object; body?: unknown };

/** A typed client of the HTTP API, for Node and browsers. An error response throws an `ApiError`. */
export class Client {
  readonly get = this.#operation('get');
  readonly post = this.#operation('post');
  readonly put = this.#operation('put');
  readonly patch = this.#operation('patch');
  readonly delete = this.#operation('delete');
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  /** Starts a task, and resolves when it ends or waits for a person. A lost connection is made again. */
  async run(body: TaskBody, extras: Extras = {}): Promise<Task> {
    const task = await this.post('/v1/tasks', { body, ...extras });
    let last: TaskEvent | undefined;
    for await (last of this.events(task.id, { signal: extras.signal }));
    // The last event says how the task stands, and a server that is shutting down may not answer again.
    const { type, seq, at, path, ...standing } = last as StoredEvent<'task.finished' | 'task.waiting'>;
    return { ...task, pending: undefined, status: 'waiting', ...standing } as Task;
  }

  /** A task's events until it ends or waits for a person. A lost connection is made again, with nothing repeated. */
  async *events(
    id: string,
    { after = 0, signal }: { after?: number; signal?: AbortSignal } = {},
  ): AsyncGenerator<TaskEvent, void> {
    const unfinished = new Set<string>();
    for (let failures = 0; ; failures++) {
      try {
        let last: TaskEvent | undefined;
        const response = await this.get('/v1/tasks/{id}/events', { params: { id }, query: { after }, signal });
        for await (last of eventsIn<TaskEvent>(response)) {
          failures = 0;
          if ('seq' in last) after = last.seq;
          if (last.type === 'text.delta') unfinished.add(last.path);
          else unfinished.delete(last.path);
          yield last;
        }
        if (!last || last.type === 'task.finished' || last.type === 'task.waiting') return;
      } catch (error) {
        const refused = error instanceof ApiError && error.status < 500;
        if (refused || signal?.aborted || failures === MOST_RECONNECTS) throw error;
      }
      // The next stream starts each unfinished reply from its beginning.
      for (const path of unfinished) yield { type: 'text.withdrawn', path };
      unfinished.clear();
      await new Promise((resolve) => setTimeout(resolve, Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS)));
    }
  }

  /** Each start, wait and end of the tasks that the key may see. When it stops, list them again and reopen it. */
  async *changes(extras: Extras = {}): AsyncGenerator<Change, void> {
    yield* eventsIn<Change>(await this.get('/v1/events', extras));
  }

  #operation<Method extends string>(method: Method): Operation<Method> {
    const operation = async (path: string, input: AnyInput = {}): Promise<unknown> => {
      const response = await this.#send(method, path, input);
      if (!response.ok) throw await errorOf(response);
      const isDownload = response.headers.has('content-disposition');
      return !isDownload && response.headers.get('content-type')?.includes('json') ? response.json() : response;
    };
    return operation as Operation<Method>;
  }

  #send(method: string, path: string, { params = {}, query = {}, body, headers, signal }: AnyInput): Promise<Response> {
    const { url, key, user, fetch = globalThis.fetch } = this.#options;
    const filled = path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(params[name] ?? ''));
    const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined));
    return fetch(`${url.replace(/\/$/, '')}${filled}${search.size > 0 ? `?${search}` : ''}`, {
      method: method.toUpperCase(),
      headers: {
        authorization: `Bearer ${key}`,
        ...(user !== undefined && { 'reach-user': encodeURIComponent(user) }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: JSON.stringify(body),
      signal,
    });
  }
}

async function* eventsIn<Event extends { type: string }>({ body }: Response): AsyncGenerator<Event, void> {
  if (!body) return;
  const arrived: (Event & { error: Failure })[] = [];
  const parser = createParser({ onEvent: ({ data }) => arrived.push(JSON.parse(data)) });
  // Safari cannot iterate a stream.
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      parser.feed(chunk.value);
      for (const event of arrived.splice(0)) {
        if (event.type === 'error') throw new ApiError(event.error, 503);
        yield event as Event;
      }
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}
