import { z } from 'zod';
import { defineTool, type Tool } from '../../gate/tool.js';
import { webFailure } from './fetch.js';
import type { SearchConfig } from './search-config.js';
import type { WebServices } from './services.js';

const DEFAULT_LIMIT = 5;

/** Makes `web_search`. */
export function webSearchTool({ networkFor }: WebServices, config: SearchConfig): Tool {
  return defineTool({
    name: 'web_search',
    description: 'Search the web for pages: titles, URLs and snippets. Not needed when you have the URL already.',
    input: z.object({
      query: z.string().min(1).max(400),
      limit: z.int().min(1).max(20).optional().describe(`Default ${DEFAULT_LIMIT}`),
    }),
    effect: 'read',
    async run({ query, limit = DEFAULT_LIMIT }, context) {
      const { search } = await import('./search.js');
      const found = search(networkFor(context), config, { query, limit, signal: context.signal });
      return found.then((results) => ({ results }), webFailure);
    },
    toText({ results }) {
      const entries = results.map(({ title, url, snippet }) => `${title}\n${url}\n${snippet}`);
      return entries.join('\n\n') || 'No results. Try other words.';
    },
  });
}
