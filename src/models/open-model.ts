import { ReachError } from '../base/error.js';
import type { Reply } from '../journal/message.js';
import { ChatWire } from './chat/chat-wire.js';
import type { SdkLanguageModel, SingleModel } from './config.js';
import { localModel } from './local/model.js';
import type { Preparing } from './local/progress.js';
import type { Model } from './model.js';
import { type Endpoint, endpointOf, type Providers, type Settings, settingsOf } from './settings.js';
import type { Attempt, Wire } from './wire/attempt.js';
import type { Connections } from './wire/connections.js';
import { RemoteModel } from './wire/remote-model.js';

/** What the models of one runtime are opened with. */
export interface Surroundings extends Pick<Preparing, 'onProgress'> {
  providers: Providers;
  connections: Connections;
}

/** The bare model behind one entry of a model list, and its settings. Nothing is contacted or loaded yet. */
export function openModel(given: SingleModel, surroundings: Surroundings): { model: Model; settings: Settings } {
  const { providers, connections, onProgress } = surroundings;
  const settings = settingsOf(idOf(given), providers);
  if (typeof given !== 'string') {
    if ('generate' in given) return { model: given, settings };
    return { model: new RemoteModel(settings, (known) => sdkWire(known, async () => given)), settings };
  }
  if (settings.provider === 'local' && !settings.baseUrl) {
    // It answers one call at a time. Waiting in our queue holds no shared slot, and can overflow to a fallback.
    return { model: localModel(settings.name || undefined, { onProgress }), settings: { concurrency: 1, ...settings } };
  }
  return { model: new RemoteModel(endpointOf(settings, providers), (known) => wireTo(known, connections)), settings };
}

function wireTo(endpoint: Endpoint, connections: Connections): Wire {
  if ((endpoint.api ?? 'chat') === 'chat') return new ChatWire(endpoint, connections);
  return sdkWire(endpoint, async () => (await import('./sdk/packages.js')).packagedModel(endpoint, connections));
}

/** The adapter, like the package behind it, is loaded by the first call. */
function sdkWire(settings: Settings, load: () => Promise<SdkLanguageModel>): Wire {
  let wire: Promise<Wire> | undefined;
  return {
    async send(attempt: Attempt): Promise<Reply> {
      wire ??= import('./sdk/sdk-wire.js').then(async ({ SdkWire }) => new SdkWire(settings, await load()));
      return (await wire).send(attempt);
    },
  };
}

function idOf(model: SingleModel): string {
  if (typeof model !== 'string') {
    return 'generate' in model ? model.id : `${model.provider.split('.')[0]}/${model.modelId}`;
  }
  if (/^(local$|[^/]+\/.)/.test(model)) return model;
  throw new ReachError({
    code: 'model_invalid',
    message: `The model "${model}" does not name both a provider and a model.`,
    hint: 'Write it as provider/name, such as deepseek/deepseek-flash or ollama/qwen3, or use "local".',
  });
}
