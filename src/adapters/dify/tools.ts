import { z } from 'zod';
import { builtInTool, suppliedTool } from '../tool-names.js';
import type { App } from './app.js';
import { word } from './export.js';

/** How Dify names a tool. */
export const namedTool = z.object({
  provider_id: word.optional(),
  provider_name: word.optional(),
  tool_name: word,
});

/** A tool in an agent's list. */
export const offeredTool = namedTool.extend({ enabled: z.boolean().default(true) });

/** What an agent is told in place of a tool that gives the time. */
export const TIME = 'The time is {{ task.createdAt }}.';

/** Dify's tools that one of ours stands in for, by provider and name. */
const BUILT_IN = new Map(
  Object.entries({
    webpage_to_markdown: 'webscraper/webscraper jina/jina_reader firecrawl/scrape',
    web_search: `duckduckgo/ddgo_search duckduckgo/duckduckgo_search google/google_search bing/bing_web_search
      tavily/tavily_search searxng/searxng_search brave/brave_search serper/serper`,
    call_function: 'time/current_time',
  }).flatMap(([ours, theirs]) => theirs.split(/\s+/).map((name) => [name, ours])),
);

/** Our name for one of Dify's tools, and whether that is a built-in one with arguments of its own. */
export function toolFor(app: App, node: string, tool: z.output<typeof namedTool>): { name: string; builtIn?: true } {
  const { tool_name: theirs, provider_id, provider_name } = tool;
  if (Object.hasOwn(app.toolNames, theirs)) return { name: app.toolNames[theirs] as string };
  const provider = provider_id ?? provider_name ?? '';
  const ours = BUILT_IN.get(`${provider.split('/').at(-1)}/${theirs}`);
  if (ours) return { name: builtInTool(app.report, node, ours), builtIn: true };
  return { name: suppliedTool(app.report, node, theirs, `from Dify's provider ${provider}`) };
}

/** Grants the tools that an agent's model may call. */
export function grantTools(
  app: App,
  node: string,
  offered: z.output<typeof offeredTool>[],
): { tools: string[]; tellsTime: boolean } {
  const names = offered.filter(({ enabled }) => enabled).map((tool) => toolFor(app, node, tool).name);
  const tools = [...new Set(names)].filter((name) => name !== 'call_function');
  for (const name of tools) app.tools.add(name);
  if (tools.length > 0) app.report.note(node, 'The model chooses all arguments of its tools. Fixed ones are left out.');
  return { tools, tellsTime: names.includes('call_function') };
}
