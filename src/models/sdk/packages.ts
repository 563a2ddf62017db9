import type { LanguageModelV4 } from '@ai-sdk/provider';
import type { RequestInit } from 'undici';
import type { Endpoint } from '../settings.js';
import type { Connections } from '../wire/connections.js';

/** Loads the AI SDK package for an endpoint's API, and sends its requests over our connections, proxy and clocks. */
export async function packagedModel(endpoint: Endpoint, connections: Connections): Promise<LanguageModelV4> {
  const { fetch } = await import('undici');
  const { api, name, url, apiKey = '', keyHeader, headers } = endpoint;
  const options = {
    baseURL: url.origin + url.pathname.replace(/\/$/, ''),
    // Never undefined, or the package would send this endpoint whatever key is in the environment.
    apiKey,
    headers: keyHeader ? { [keyHeader]: apiKey, ...headers } : headers,
    fetch: async (address: unknown, init: unknown): Promise<Response> => {
      const target = new URL(String(address));
      for (const [key, value] of url.searchParams) target.searchParams.set(key, value);
      // A redirect would carry the key to another host.
      const ours = { dispatcher: await connections.to(url), redirect: 'manual' } as const;
      return (await fetch(target, { ...(init as RequestInit), ...ours })) as unknown as Response;
    },
  };
  if (api === 'anthropic') return (await import('@ai-sdk/anthropic')).createAnthropic(options)(name);
  if (api === 'google') return (await import('@ai-sdk/google')).createGoogleGenerativeAI(options)(name);
  return (await import('@ai-sdk/openai')).createOpenAI(options).responses(name);
}
