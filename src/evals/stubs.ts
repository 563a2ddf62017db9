import { type Json, type JsonObject, type Tool, type ToolFailure, toolFailure } from '../index.js';
import { fits } from './match.js';
import type { Stub } from './suite.js';

/** Makes a stand-in for a tool. To the model and the gate, it is the `real` one in all that the stub leaves unsaid. */
export function stubTool(name: string, stub: Stub, real: Partial<Tool> = {}): Tool {
  const replies = stub.replies.map((reply) => ({ ...reply, left: reply.times ?? Infinity }));
  const { assess, grounded, idempotent, polling, seldom, trusted } = real;
  return {
    name,
    description: stub.description ?? real.description ?? name,
    input: stub.input ?? real.input ?? { type: 'object' },
    effect: stub.effect ?? real.effect,
    ...{ assess: assess?.bind(real), grounded, idempotent, polling, seldom, trusted },
    retry: { ...real.retry, firstMs: 1 },
    run(args: JsonObject): Json | ToolFailure {
      const reply = replies.find(({ when = {}, left }) => left > 0 && fits(args, when));
      if (!reply && stub.result !== undefined) return stub.result;
      if (!reply) return toolFailure('not_found', { message: 'Nothing was found for these arguments.' });
      reply.left--;
      return reply.error ? toolFailure(reply.status, { message: reply.error }) : (reply.result ?? null);
    },
  };
}
