import { Agent } from '@earendil-works/pi-agent-core';
import { createModels, createProvider } from '@earendil-works/pi-ai';
import { openAICompletionsApi } from '@earendil-works/pi-ai/api/openai-completions.lazy';
import { INPUT, INSTRUCTIONS, TOOL } from '../cost/workload.js';

export function open({ baseUrl, lookUp }) {
  const named = { id: 'mock', name: 'mock', baseUrl };
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const sizes = { contextWindow: 128_000, maxTokens: 4096 };
  const model = { ...named, ...sizes, cost, api: 'openai-completions', provider: 'mock', input: ['text'] };
  const auth = { apiKey: { name: 'mock', resolve: async () => ({ auth: { apiKey: 'none' } }) } };
  const models = createModels();
  models.setProvider(createProvider({ ...named, auth, models: [model], api: openAICompletionsApi() }));

  const { name, description, schema } = TOOL;
  const execute = async (_, { key }) => ({ content: [{ type: 'text', text: lookUp(key) }], details: {} });
  const tools = [{ name, label: name, description, parameters: schema, execute }];
  const streamFn = (...request) => models.streamSimple(...request);

  return (seen) => {
    const agent = new Agent({ initialState: { systemPrompt: INSTRUCTIONS, model, tools }, streamFn });
    agent.subscribe(({ type, assistantMessageEvent: update, isError }) => {
      if (type === 'message_update' && update.type === 'text_delta') seen.text += update.delta;
      if (type === 'tool_execution_end' && !isError) seen.results++;
    });
    return agent.prompt(INPUT);
  };
}
