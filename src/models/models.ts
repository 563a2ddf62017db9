import { ReachError } from '../base/error.js';
import { FairSemaphore } from '../base/fair-semaphore.js';
import type { Rates } from '../store/postgres/rates.js';
import type { ModelChoice, SingleModel } from './config.js';
import type { Progress } from './local/progress.js';
import type { Model } from './model.js';
import { openModel, type Surroundings } from './open-model.js';
import { Limiter } from './routing/limiter.js';
import { Route } from './routing/route.js';
import { Target } from './routing/target.js';
import { defaultModelId, type Providers } from './settings.js';
import { Connections } from './wire/connections.js';

/** What `Models` takes from the config. */
export interface ModelsOptions {
  providers?: Providers;
  /** The most calls in flight at once, across all providers. */
  modelCalls: number;
  /** Counts the calls of every node, in a cluster. */
  rates?: Rates | undefined;
  /** Hears of slow one-off work, such as downloading the local model. */
  onProgress?(progress: Progress): void;
}

/** A runtime's models, with the connections, queues and health that all of its tasks share. */
export class Models {
  readonly #surroundings: Surroundings;
  readonly #slots: FairSemaphore;
  readonly #rates: Rates | undefined;
  readonly #limiters = new Map<string, Limiter>();
  readonly #named = new Map<string, Target>();
  readonly #objects = new WeakMap<object, Target>();
  readonly #routes = new WeakMap<object, Route>();
  #defaultId: string | undefined;

  constructor({ providers = {}, modelCalls, rates, onProgress }: ModelsOptions) {
    this.#rates = rates;
    this.#surroundings = { providers, onProgress, connections: new Connections() };
    this.#slots = new FairSemaphore(modelCalls);
  }

  /**
   * The model for a choice, with limits, retries and fallback built in. With no choice, it is the usual model of a
   * provider whose key is at hand, or else the local one. Nothing is contacted until it is called.
   */
  get(choice: ModelChoice | undefined): Model {
    this.#defaultId ??= defaultModelId(this.#surroundings.providers);
    const chosen = choice ?? this.#defaultId;
    const key = typeof chosen === 'string' ? this.#target(chosen) : chosen;
    return this.#routes.getOrInsertComputed(key, () => this.#route([chosen].flat()));
  }

  /** Closes every connection. */
  close(): Promise<void> {
    return this.#surroundings.connections.close();
  }

  #route(list: readonly SingleModel[]): Route {
    const [first, ...fallbacks] = list.map((model) => this.#target(model));
    if (first) return new Route(first, fallbacks);
    throw new ReachError({
      code: 'model_invalid',
      message: 'The list of models is empty.',
      hint: 'Name at least one.',
    });
  }

  #target(given: SingleModel): Target {
    const known = typeof given === 'string' ? this.#named.get(given) : this.#objects.get(given);
    if (known) return known;

    const { model, settings } = openModel(given, this.#surroundings);
    const limiter = this.#limiters.get(settings.provider) ?? new Limiter(settings, this.#slots, this.#rates);
    const target = new Target(model, settings, limiter);
    this.#limiters.set(settings.provider, limiter);
    if (typeof given === 'string') this.#named.set(given, target);
    else this.#objects.set(given, target);
    return target;
  }
}
