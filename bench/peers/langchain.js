import { join } from 'node:path';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { ChatOpenAI } from '@langchain/openai';
import { createAgent, tool } from 'langchain';
import { z } from 'zod';
import { INPUT, INSTRUCTIONS, TOOL } from '../cost/workload.js';

export function open({ baseUrl, folder, mostSteps, lookUp }) {
  const { name, description } = TOOL;
  const checkpointer = SqliteSaver.fromConnString(join(folder, 'checkpoints.db'));
  const agent = createAgent({
    model: new ChatOpenAI({
      model: 'mock',
      apiKey: 'none',
      useResponsesApi: false,
      configuration: { baseURL: baseUrl },
    }),
    systemPrompt: INSTRUCTIONS,
    tools: [tool(({ key }) => lookUp(key), { name, description, schema: z.object({ key: z.string() }) })],
    checkpointer,
  });

  async function runTask(seen, id) {
    const options = { streamMode: 'messages', recursionLimit: 2 * mostSteps, configurable: { thread_id: id } };
    for await (const [{ type, content }] of await agent.stream({ messages: [INPUT] }, options)) {
      if (type === 'tool') seen.results++;
      else seen.text += content;
    }
  }
  return Object.assign(runTask, { close: () => checkpointer.db.close() });
}
