import { z } from 'zod';
import { invalid } from '../input.js';

const part = z.discriminatedUnion('type', [
  z.looseObject({ type: z.literal('text'), text: z.string() }),
  z.looseObject({ type: z.literal('image_url'), image_url: z.looseObject({ url: z.string() }) }),
]);

const message = z.looseObject({
  role: z.enum(['system', 'developer', 'user', 'assistant']),
  content: z.union([z.string(), z.array(part)]).nullish(),
});

/** What is read of a chat completion request. Sampling settings and offered tools are the agent's own affair. */
export const chatRequest = z
  .looseObject({
    model: z.string().describe('The name of an agent.'),
    messages: z.array(message).min(1).max(10_000),
    stream: z.boolean().nullish(),
    stream_options: z.looseObject({ include_usage: z.boolean().optional() }).nullish(),
    n: z.literal(1).nullish(),
    tool_choice: z.enum(['auto', 'none'], "An agent calls its own tools, never the client's").nullish(),
    response_format: z.looseObject({ type: z.string() }).nullish(),
  })
  .meta({ id: 'ChatRequest', example: { model: 'helper', messages: [{ role: 'user', content: 'Hello' }] } });

/** Something that the user or the agent said. */
export interface Turn {
  role: 'user' | 'assistant';
  text: string;
  images: string[];
}

/** A chat as a client sends it: whole, every time. */
export interface Chat {
  agent: string;
  system: string;
  earlier: Turn[];
  latest: Turn;
}

/** Sorts a request's messages into a chat. */
export function chatOf({ model, messages }: z.output<typeof chatRequest>): Chat {
  const system: string[] = [];
  const earlier: Turn[] = [];
  for (const { role, content } of messages) {
    const parts = typeof content === 'string' ? [{ type: 'text' as const, text: content }] : (content ?? []);
    const text = parts.flatMap((each) => (each.type === 'text' ? each.text : [])).join('\n');
    const images = parts.flatMap((each) => (each.type === 'image_url' ? each.image_url.url : []));
    if (role === 'user' || role === 'assistant') earlier.push({ role, text, images });
    else system.push(text);
  }
  const latest = earlier.pop();
  if (latest?.role !== 'user') throw invalid("The last message is not the user's.", 'End `messages` with one that is.');
  return { agent: model, system: system.join('\n\n').trim(), earlier, latest };
}
