import { randomUUID } from 'node:crypto';
import { digest } from '../../journal/chain.js';
import type { Task } from '../../journal/task.js';
import type { Store } from '../../store/store.js';
import type { TaskRequest } from '../request.js';
import type { TaskHandle } from './task-handle.js';

type Submit = (request: TaskRequest) => Promise<TaskHandle>;

/** Many requests that can be run again, doing only what is left. */
export class Batch {
  readonly #id: string;
  readonly #submit: Submit;
  readonly #openedAt = Date.now();
  readonly #repeats = new Map<string, number>();

  /** @internal */
  constructor(id: string, submit: Submit) {
    this.#id = id;
    this.#submit = submit;
  }

  /**
   * Gives the task that this batch already has for the request, resumed if need be, or else runs a new one. A request
   * is known by what it says, so others may be added or moved. One that failed in an earlier run is tried again.
   */
  async run(request: Pick<TaskRequest, 'input' | 'agent' | 'model' | 'user'>): Promise<Task & { earlier: boolean }> {
    const content = digest(JSON.stringify([request.input, request.agent, request.model]));
    const repeat = this.#repeats.get(content) ?? 0;
    this.#repeats.set(content, repeat + 1);

    for (let attempt = 0; ; attempt++) {
      const idempotencyKey = `batch ${this.#id} ${content} ${repeat} ${attempt}`;
      const handle = await this.#submit({ ...request, idempotencyKey });
      const { status, createdAt } = await handle.get();
      const isOld = createdAt < this.#openedAt;
      if (isOld && (status === 'failed' || status === 'cancelled')) continue;
      if (isOld) await handle.resume();
      return { ...(await handle.wait()), earlier: isOld && status === 'completed' };
    }
  }
}

/** `reach.batches`. */
export class Batches {
  readonly #store: Store;
  readonly #submit: Submit;

  /** @internal */
  constructor(store: Store, submit: Submit) {
    this.#store = store;
    this.#submit = submit;
  }

  /** Starts a batch from nothing, in place of any with this name. */
  async start(name: string): Promise<Batch> {
    const id = randomUUID();
    await this.#store.batches.set(name, id);
    return new Batch(id, this.#submit);
  }

  /** The batch that was last started with this name, to go on with. */
  async find(name: string): Promise<Batch | undefined> {
    const id = await this.#store.batches.get(name);
    return id === undefined ? undefined : new Batch(id, this.#submit);
  }
}
