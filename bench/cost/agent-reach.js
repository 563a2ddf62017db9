// Agent-Reach as shipped, with its journal, audit chain and gate. Only the limits on calls in flight are raised.
import { createRuntime, defineTool } from 'agent-reach';
import { INPUT, INSTRUCTIONS, TOOL } from './workload.js';

export async function open({ baseUrl, folder, mostSteps, lookUp }) {
  const { name, description, schema } = TOOL;
  const lookup = defineTool({ name, description, input: schema, effect: 'read', run: ({ key }) => lookUp(key) });
  const reach = await createRuntime({
    data: folder,
    providers: { mock: { baseUrl, apiKey: 'none', contextWindow: 128_000 } },
    model: 'mock/mock',
    limits: { modelCalls: 1000 },
    agents: { bench: { instructions: INSTRUCTIONS, tools: [lookup], limits: { steps: mostSteps } } },
  });

  async function runTask(seen) {
    const task = await reach.submit({ input: INPUT });
    for await (const event of task.events()) {
      if (event.type === 'text.delta') seen.text += event.text;
      if (event.type === 'tool.finished' && event.status === 'ok') seen.results++;
    }
  }
  return Object.assign(runTask, { close: () => reach.close() });
}
