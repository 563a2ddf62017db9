import { join } from 'node:path';
import { Agent } from '@mastra/core/agent';
import { Mastra } from '@mastra/core/mastra';
import { createTool } from '@mastra/core/tools';
import { LibSQLStore } from '@mastra/libsql';
import { Memory } from '@mastra/memory';
import { z } from 'zod';
import { INPUT, INSTRUCTIONS, TOOL } from '../cost/workload.js';

export function open({ baseUrl, folder, mostSteps, lookUp }) {
  const { name, description } = TOOL;
  const inputSchema = z.object({ key: z.string() });
  const bench = new Agent({
    id: 'bench',
    name: 'bench',
    instructions: INSTRUCTIONS,
    model: { providerId: 'mock', modelId: 'mock', url: baseUrl, apiKey: 'none', api: 'chat' },
    tools: { [name]: createTool({ id: name, description, inputSchema, execute: ({ key }) => lookUp(key) }) },
    memory: new Memory(),
  });
  const storage = new LibSQLStore({ id: 'bench', url: `file:${join(folder, 'messages.db')}` });
  const agent = new Mastra({ agents: { bench }, storage, logger: false }).getAgent('bench');

  return async (seen, id) => {
    const { fullStream } = await agent.stream(INPUT, { maxSteps: mostSteps, memory: { thread: id, resource: id } });
    for await (const { type, payload } of fullStream) {
      if (type === 'text-delta') seen.text += payload.text;
      if (type === 'tool-result') seen.results++;
    }
  };
}
