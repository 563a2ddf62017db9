import { Agent, tool } from '@strands-agents/sdk';
import { OpenAIModel } from '@strands-agents/sdk/models/openai';
import { z } from 'zod';
import { INPUT, INSTRUCTIONS, TOOL } from '../cost/workload.js';

export function open({ baseUrl, lookUp }) {
  const { name, description } = TOOL;
  const shared = {
    model: new OpenAIModel({ api: 'chat', modelId: 'mock', apiKey: 'none', clientConfig: { baseURL: baseUrl } }),
    tools: [
      tool({ name, description, inputSchema: z.object({ key: z.string() }), callback: ({ key }) => lookUp(key) }),
    ],
    systemPrompt: INSTRUCTIONS,
    printer: false,
  };
  return async (seen) => {
    // By default it forgets all but 40 messages, and would then be running a shorter task than the others.
    const agent = new Agent({ ...shared, contextManager: false });
    for await (const { type, event, result } of agent.stream(INPUT)) {
      if (type === 'modelStreamUpdateEvent' && event.delta?.type === 'textDelta') seen.text += event.delta.text;
      if (type === 'toolResultEvent' && result.status === 'success') seen.results++;
    }
  };
}
