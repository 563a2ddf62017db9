import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { parseJson } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import { lineOf, parseHtml } from '../../documents/html/tree.js';
import type { Network } from '../../sandbox/network/network.js';
import type { NetworkRequest } from '../../sandbox/network/request.js';
import type { NetworkResponse } from '../../sandbox/network/transport.js';
import { requestInTime, statusError } from './fetch.js';
import type { SearchConfig } from './search-config.js';

/** One page that a search found. */
export interface SearchResult {
  title: string;
  url: string;
  snippet: string;
}

interface Search {
  query: string;
  limit: number;
  signal: AbortSignal;
}

const SNIPPET_LENGTH = 400;

const text = z.string().nullish();
const hits = z.array(z.object({ title: text, url: text, content: text, description: text }));
const answer = z.union([
  z.object({ results: hits, unresponsive_engines: z.array(z.unknown()).optional() }),
  // Brave leaves `web` out when it has found nothing.
  z.object({ type: z.literal('search'), web: z.object({ results: hits }).nullish() }),
]);

/** Asks the configured service, and gives its results best first. */
export async function search(network: Network, config: SearchConfig, asked: Search): Promise<SearchResult[]> {
  const response = await requestInTime(network, { ...requestFor(config, asked), signal: asked.signal });
  const plain = config.provider === 'brave' ? withoutMarkup : String;
  return hitsOf(response, config)
    .filter(({ url }) => url)
    .slice(0, asked.limit)
    .map(({ title, url, content, description }) => ({
      title: excerpt(plain(title ?? ''), SNIPPET_LENGTH),
      url: url ?? '',
      snippet: excerpt(plain(content ?? description ?? ''), SNIPPET_LENGTH),
    }));
}

function requestFor(config: SearchConfig, { query, limit }: Search): Omit<NetworkRequest, 'signal'> {
  const base = config.baseUrl?.replace(/\/$/, '');
  switch (config.provider) {
    case 'searxng':
      return { url: `${base}/search?${new URLSearchParams({ q: query, format: 'json' })}` };
    case 'brave': {
      const parameters = new URLSearchParams({ q: query, count: String(limit), text_decorations: 'false' });
      return {
        url: `${base ?? 'https://api.search.brave.com'}/res/v1/web/search?${parameters}`,
        headers: { accept: 'application/json', 'x-subscription-token': config.apiKey },
      };
    }
    case 'tavily':
      return {
        url: `${base ?? 'https://api.tavily.com'}/search`,
        method: 'POST',
        headers: { 'content-type': 'application/json', authorization: `Bearer ${config.apiKey}` },
        body: JSON.stringify({ query, max_results: limit }),
      };
  }
}

function hitsOf(response: NetworkResponse, { provider }: SearchConfig): z.infer<typeof hits> {
  const { status, body } = response;
  if (status === 429 || status >= 500) throw statusError(response);
  const { data } = answer.safeParse(status === 200 && parseJson(body.toString()));
  if (!data) {
    const settings = provider === 'searxng' ? 'that search.formats in its settings.yml has json' : 'the key and quota';
    throw new ReachError({
      code: 'search_failed',
      message: `The ${provider} service answered ${status} without search results.`,
      hint: `Tell the user to check search.baseUrl and ${settings}.`,
    });
  }
  if (!('results' in data)) return data.web?.results ?? [];
  if (data.results.length > 0 || !data.unresponsive_engines?.length) return data.results;
  throw new ReachError({
    code: 'server_unavailable',
    message: `The search engines did not answer: ${excerpt(data.unresponsive_engines.join('; '), 200)}.`,
    hint: 'Try again later.',
  });
}

function withoutMarkup(html: string): string {
  return lineOf(parseHtml(html));
}
