import type { CallRequest } from '../gate/call.js';
import type { Finished } from '../gate/gate.js';
import type { Reply, ToolCall } from '../journal/message.js';
import type { Run } from '../task/run.js';
import type { Agent } from './agent.js';
import { CALL_CUT, CALL_NOT_JSON } from './prompts.js';
import { readArguments } from './read-json.js';
import { unwrapped } from './tool-search.js';
import { windowOf } from './window.js';

/**
 * Makes a reply's calls, and gives their results in the same order.
 * Neighbouring reads run at once. Neighbouring calls that need approval ask at once, and act in order.
 */
export async function makeCalls(turn: Run, agent: Agent, reply: Reply): Promise<Finished[]> {
  const results: Promise<Finished>[] = [];
  const caps = { maxChars: agent.context.resultChars, maxTokens: windowOf(agent).results / reply.calls.length };
  let earlier: Promise<unknown> | undefined;
  let previous: Batching | undefined;

  for (const [position, call] of reply.calls.entries()) {
    const isCut = reply.cut === true && position === reply.calls.length - 1;
    const asked = unwrapped(requestOf(call, isCut, earlier), agent.grant.tools);
    const batching = batchingOf(agent, asked);
    if (earlier && (batching !== previous || batching === 'alone')) await earlier;
    previous = batching;

    // A call is keyed by its place, since providers reuse their ids.
    const result = agent.gate.call(turn.branch(`call/${position}`), agent.grant, { ...asked, ...caps });
    results.push(result);
    earlier = earlier ? Promise.all([earlier, result]) : result;
  }
  await earlier;
  return Promise.all(results);
}

type Batching = 'reads' | 'approvals' | 'alone';

function batchingOf({ grant }: Agent, { name }: CallRequest): Batching {
  const tool = grant.tools.get(name);
  if (!tool || tool.effect === 'read') return 'reads';
  return tool.effect === 'write' ? 'alone' : 'approvals';
}

function requestOf({ name, arguments: text }: ToolCall, isCut: boolean, after?: Promise<unknown>): CallRequest {
  const args = isCut ? undefined : readArguments(text);
  if (args !== undefined) return { name, args, after };
  return { name, args: null, malformed: isCut ? CALL_CUT : CALL_NOT_JSON };
}
