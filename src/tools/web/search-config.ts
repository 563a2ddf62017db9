import { z } from 'zod';

const baseUrl = z.url({ protocol: /^https?$/ });

/** The `search` config: which service answers `web_search`. */
export const searchConfig = z.discriminatedUnion('provider', [
  z.strictObject({ provider: z.literal('searxng'), baseUrl }),
  z.strictObject({ provider: z.enum(['brave', 'tavily']), apiKey: z.string().min(1), baseUrl: baseUrl.optional() }),
]);

/** The `search` config. */
export type SearchConfig = z.infer<typeof searchConfig>;
