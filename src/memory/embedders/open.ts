import type { Preparing } from '../../models/local/progress.js';
import { hasLocalRuntime } from '../../models/local/runtime.js';
import { endpointOf, type Providers, settingsOf } from '../../models/settings.js';
import type { Database } from '../../store/database.js';
import { VectorCache } from '../../store/vector-cache.js';
import type { EmbedderChoice } from '../config.js';
import type { Embedder } from './embedder.js';
import { Embeddings } from './embeddings.js';
import { LocalEmbedder } from './local.js';
import { RemoteEmbedder } from './remote.js';

/** What the choice of an embedder depends on. */
export interface EmbedderOptions {
  embedder?: EmbedderChoice | undefined;
  providers?: Providers | undefined;
  onProgress?: Preparing['onProgress'];
}

/** The configured embeddings, or nothing if search is by keywords. Nothing is loaded or contacted until they are used. */
export function openEmbeddings(options: EmbedderOptions, database?: Database): Embeddings | undefined {
  const embedder = choose(options);
  return embedder && new Embeddings(embedder, database && new VectorCache(database));
}

function choose({ embedder, providers = {}, onProgress }: EmbedderOptions): Embedder | undefined {
  const choice = embedder ?? (process.env.REACH_EMBEDDER || undefined) ?? (hasLocalRuntime() ? 'local' : 'none');
  if (choice === 'none') return undefined;
  if (choice === 'local') return new LocalEmbedder(onProgress);
  if (typeof choice !== 'string' && 'embed' in choice) return choice;
  const { model, relatedFrom } = typeof choice === 'string' ? { model: choice, relatedFrom: undefined } : choice;
  return new RemoteEmbedder(endpointOf(settingsOf(model, providers), providers), relatedFrom);
}
