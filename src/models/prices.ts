import type { Price } from './config.js';
import type { Settings } from './settings.js';
import type { WireUsage } from './wire/attempt.js';

/** What the price catalog knows of one model. */
export interface Listing {
  contextWindow: number | undefined;
  cost(usage: WireUsage): number | undefined;
}

/** Looks a model up in the catalog that is installed with the package. Nothing is fetched. */
export async function findListing({ catalogId, name }: Settings): Promise<Listing | undefined> {
  if (!catalogId) return undefined;
  const { calcPrice } = await import('@pydantic/genai-prices');
  const found = calcPrice({}, name, { providerId: catalogId });
  if (!found) return undefined;

  // Narrowed to the one model, so that pricing a call does not search the catalog again.
  const provider = { ...found.provider, models: [found.model] };
  return {
    contextWindow: found.model.context_window,
    cost: ({ inputTokens, outputTokens, cachedTokens = 0, cacheWriteTokens = 0 }): number | undefined => {
      const tokens = {
        // The catalog throws if the parts exceed the whole, as they do from gateways that count them apart.
        input_tokens: Math.max(inputTokens, cachedTokens + cacheWriteTokens),
        output_tokens: outputTokens,
        cache_read_tokens: cachedTokens,
        cache_write_tokens: cacheWriteTokens,
      };
      return calcPrice(tokens, name, { provider })?.total_price;
    },
  };
}

/** The cost of a call in US dollars, at a price from the config. */
export function costAt(price: Price, usage: WireUsage): number {
  const { inputTokens, outputTokens, cachedTokens = 0, cacheWriteTokens = 0 } = usage;
  const { input, output, cachedInput = input, cacheWrite = input } = price;
  const uncached = Math.max(0, inputTokens - cachedTokens - cacheWriteTokens);
  return (uncached * input + cachedTokens * cachedInput + cacheWriteTokens * cacheWrite + outputTokens * output) / 1e6;
}
