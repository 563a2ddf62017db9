// The AI SDK's side of bench/research.js.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { ToolLoopAgent, tool } from 'ai';
import Turndown from 'turndown';
import { z } from 'zod';

export { countTokens } from 'gpt-tokenizer';

/** All of a page, without its scripts and styles. */
export const toMarkdown = (html) => new Turndown().remove(['script', 'style', 'noscript']).turndown(html);

/** Runs the AI SDK's default loop with one tool, which gives a whole page. */
export async function research({ baseUrl, instructions, input, readPage }) {
  const agent = new ToolLoopAgent({
    model: createOpenAICompatible({ name: 'mock', baseURL: baseUrl })('mock'),
    instructions,
    tools: {
      webpage_to_markdown: tool({
        description: 'Read a web page',
        inputSchema: z.object({ url: z.string() }),
        execute: ({ url }) => readPage(url),
      }),
    },
  });
  return (await agent.stream({ prompt: input })).text;
}
