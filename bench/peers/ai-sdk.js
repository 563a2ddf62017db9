import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { isStepCount, ToolLoopAgent, tool } from 'ai';
import { z } from 'zod';
import { INPUT, INSTRUCTIONS, TOOL } from '../cost/workload.js';

export function open({ baseUrl, mostSteps, lookUp }) {
  const inputSchema = z.object({ key: z.string() });
  const agent = new ToolLoopAgent({
    model: createOpenAICompatible({ name: 'mock', baseURL: baseUrl, includeUsage: true })('mock'),
    instructions: INSTRUCTIONS,
    tools: { [TOOL.name]: tool({ description: TOOL.description, inputSchema, execute: ({ key }) => lookUp(key) }) },
    stopWhen: isStepCount(mostSteps),
    telemetry: { isEnabled: false },
  });

  return async (seen) => {
    const { stream } = await agent.stream({ prompt: INPUT });
    for await (const { type, text } of stream) {
      if (type === 'text-delta') seen.text += text;
      if (type === 'tool-result') seen.results++;
    }
  };
}
