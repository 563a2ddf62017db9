import { z } from 'zod';
import { defineTool, type Tool } from '../gate/tool.js';

/** Lets an agent put a question to the person that it works for. The task waits, holding nothing, until they answer. */
export const askUser: Tool = defineTool({
  name: 'ask_user',
  description: 'Ask the user a question and wait for the answer. Only for what you need and cannot find out yourself.',
  input: z.object({ question: z.string().min(1) }),
  effect: 'read',
  trusted: true,
  run: ({ question }, { ask }): Promise<string> => ask(question),
});
