import { Agent, OpenAIChatCompletionsModel, Runner, setTracingDisabled, tool } from '@openai/agents';
import OpenAI from 'openai';
import { z } from 'zod';
import { INPUT, INSTRUCTIONS, TOOL } from '../cost/workload.js';

export function open({ baseUrl, mostSteps, lookUp }) {
  setTracingDisabled(true);
  const { name, description } = TOOL;
  const lookup = tool({
    name,
    description,
    parameters: z.object({ key: z.string() }),
    execute: ({ key }) => lookUp(key),
  });
  const model = new OpenAIChatCompletionsModel(new OpenAI({ baseURL: baseUrl, apiKey: 'none' }), 'mock');
  const agent = new Agent({ name: 'bench', instructions: INSTRUCTIONS, model, tools: [lookup] });
  const runner = new Runner({ tracingDisabled: true });

  return async (seen) => {
    const run = await runner.run(agent, INPUT, { stream: true, maxTurns: mostSteps });
    for await (const event of run) {
      if (event.data?.type === 'output_text_delta') seen.text += event.data.delta;
      if (event.name === 'tool_output') seen.results++;
    }
    await run.completed;
  };
}
