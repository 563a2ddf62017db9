import { ReachError } from '../base/error.js';
import { FairSemaphore } from '../base/fair-semaphore.js';
import { ChatWire } from './chat/chat-wire.js';
import type { ModelChoice, SingleModel } from './config.js';
import { localModel } from './local/model.js';
import type { Progress } from './local/progress.js';
import type { Model } from './model.js';
import { Limiter } from './routing/limiter.js';
import { Route } from './routing/route.js';
import { Target } from './routing/target.js';
import { defaultModelId, endpointOf, type Providers, type Settings, settingsOf } from './settings.js';
import { Connections } from './wire/connections.js';
import { RemoteModel } from './wire/remote-model.js';

/** What `Models` takes from the config. */
export interface ModelsOptions {
  providers?: Providers;
  /** The most calls in flight at once, across all providers. */
  modelCalls: number;
  /** Hears of slow one-off work, such as downloading the local model. */
  onProgress?(progress: Progress): void;
}

/** A runtime's models, with the connections, queues and health that all of its tasks share. */
export class Models {
  readonly #options: ModelsOptions;
  readonly #providers: Providers;
  readonly #slots: FairSemaphore;
  readonly #connections = new Connections();
  readonly #limiters = new Map<string, Limiter>();
  readonly #named = new Map<string, Target>();
  readonly #given = new WeakMap<object, Target>();
  readonly #routes = new WeakMap<object, Route>();
  #defaultId: string | undefined;

  constructor(options: ModelsOptions) {
    this.#options = options;
    this.#providers = options.providers ?? {};
    this.#slots = new FairSemaphore(options.modelCalls);
  }

  /**
   * The model for a choice, with limits, retries and fallback built in. With no choice, it is the usual model of a
   * provider whose key is at hand, or else the local one. Nothing is contacted until it is called.
   */
  get(choice: ModelChoice | undefined): Model {
    this.#defaultId ??= defaultModelId(this.#providers);
    const chosen = choice ?? this.#defaultId;
    const key = typeof chosen === 'string' ? this.#target(chosen) : chosen;
    const route = this.#routes.get(key) ?? this.#route([chosen].flat());
    this.#routes.set(key, route);
    return route;
  }

  /** Closes every connection. */
  close(): Promise<void> {
    return this.#connections.close();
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

  #target(model: SingleModel): Target {
    const known = typeof model === 'string' ? this.#named.get(model) : this.#given.get(model);
    if (known) return known;

    const settings = settingsOf(idOf(model), this.#providers);
    const limiter = this.#limiters.get(settings.provider) ?? new Limiter(settings, this.#slots);
    const target = new Target(this.#open(model, settings), settings, limiter);
    this.#limiters.set(settings.provider, limiter);
    if (typeof model === 'string') this.#named.set(model, target);
    else this.#given.set(model, target);
    return target;
  }

  #open(model: SingleModel, settings: Settings): Model {
    if (typeof model !== 'string' && 'generate' in model) return model;
    if (settings.provider === 'local' && !settings.baseUrl)
      return localModel(settings.name || undefined, this.#options);
    const endpoint = endpointOf(settings, this.#providers);
    return new RemoteModel(endpoint, new ChatWire(endpoint, this.#connections));
  }
}

function idOf(model: SingleModel): string {
  if (typeof model !== 'string')
    return 'generate' in model ? model.id : `${model.provider.split('.')[0]}/${model.modelId}`;
  if (/^(local$|[^/]+\/.)/.test(model)) return model;
  throw new ReachError({
    code: 'model_invalid',
    message: `The model "${model}" does not name both a provider and a model.`,
    hint: 'Write it as provider/name, such as deepseek/deepseek-flash or ollama/qwen3, or use "local".',
  });
}
