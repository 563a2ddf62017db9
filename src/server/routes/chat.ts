import { addAbortListener } from 'node:events';
import { z } from 'zod';
import { chunks, completion } from '../chat/completion.js';
import { takeUp } from '../chat/conversation.js';
import { chatOf, chatRequest } from '../chat/request.js';
import { headerText, invalid } from '../input.js';
import { route } from '../route.js';
import { jsonObject } from '../schemas.js';
import { eventStream } from '../sse.js';

const model = z.object({ id: z.string(), object: z.string(), created: z.number(), owned_by: z.string() });

/** The part of OpenAI's API that chat front ends use. */
export const chatRoutes = [
  route({
    method: 'get',
    path: '/v1/models',
    operation: 'listModels',
    summary: 'List the agents, as models',
    response: z.object({ object: z.string(), data: z.array(model) }),
    handle: async ({ reach }) => {
      const agents = reach.agentList();
      const data = agents.map(({ name }) => ({ id: name, object: 'model', created: 0, owned_by: 'agent-reach' }));
      return { object: 'list', data };
    },
  }),
  route({
    method: 'post',
    path: '/v1/chat/completions',
    operation: 'createChatCompletion',
    summary: 'Run an agent on a chat. Hanging up cancels the task, since that is how a front end stops a reply',
    headers: { 'Idempotency-Key': "A repeat with the same key gives the first request's task." },
    body: chatRequest,
    response: jsonObject,
    produces: 'text/event-stream',
    handle: async (call) => {
      const { reach, body, context } = call;
      const chat = chatOf(body);
      const agent = reach.agentList().find(({ name }) => name === chat.agent);
      if (agent && !agent.hasOutputSchema && body.response_format?.type.startsWith('json')) {
        throw invalid(`The agent "${agent.name}" answers in text.`, 'Give it an `output` schema to get JSON.');
      }
      const exchange = await takeUp(call, chat, headerText(context, 'Idempotency-Key'));
      context.set('taskId', exchange.handle.id);

      const leaving = addAbortListener(context.req.raw.signal, () => exchange.handle.cancel().catch(() => {}));
      const stay = (): void => leaving[Symbol.dispose]();
      exchange.handle.wait().then(stay, stay);

      if (!body.stream) return completion(call, chat, exchange);
      const options = { live: !agent?.hasOutputSchema, withUsage: body.stream_options?.include_usage };
      return eventStream(call, (signal) => chunks(call, chat, exchange, { ...options, signal }));
    },
  }),
];
