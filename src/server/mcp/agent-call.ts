import { addAbortListener } from 'node:events';
import {
  type CallToolResult,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { isJsonObject, type Json } from '../../base/json.js';
import type { Failure, Pending, Task, TaskHandle } from '../../index.js';
import { approvalText, firstPending, latestSeq, outputText, reply } from '../replies.js';
import { type Asking, visibleTask } from '../tasks.js';

/** One call from an MCP client. */
export interface McpCall extends Asking {
  request: ServerContext['mcpReq'];
  /** Whether the client can put a form to its user. */
  canAsk: boolean;
}

/** A result, or a form for the client's user. */
export type Outcome = CallToolResult | InputRequiredResult;

/** Data as a tool's result. */
export function resultOf(data: Json): CallToolResult {
  return {
    content: [{ type: 'text', text: outputText(data) }],
    ...(isJsonObject(data) && { structuredContent: data }),
  };
}

/** A failure as a tool's result. */
export function errorOf({ code, message, hint }: Failure): CallToolResult {
  return { isError: true, content: [{ type: 'text', text: `Error (${code}): ${message}\n${hint}`.trim() }] };
}

/** Follows a task until it settles, reporting its calls as progress. The client's cancel cancels it. */
export async function follow(call: McpCall, handle: TaskHandle, after: number = 0): Promise<Outcome> {
  const { signal, notify, _meta } = call.request;
  const progressToken = _meta?.progressToken;
  using _cancelling = addAbortListener(signal, () => handle.cancel().catch(() => {}));
  for await (const event of handle.events({ after, signal })) {
    if (progressToken === undefined || !('seq' in event) || !/\.started$|^model\./.test(event.type)) continue;
    const message = event.type === 'tool.started' ? `Calling ${event.name}` : 'Working';
    await notify({ method: 'notifications/progress', params: { progressToken, progress: event.seq, message } });
  }
  return outcomeOf(await handle.wait(), call.canAsk);
}

/** Goes on with a task once the client's user has filled in, or put aside, the form that it waited for. */
export async function afterForm(call: McpCall, taskId: string): Promise<Outcome> {
  const handle = await visibleTask(call, taskId);
  const after = await latestSeq(handle);
  const pending = firstPending(await handle.get());
  if (!pending) return follow(call, handle, after);

  const text = replyIn(pending, call.request.inputResponses);
  if (text === undefined) return follow({ ...call, canAsk: false }, handle, after);
  return follow(call, await reply(call, pending, text), after);
}

function replyIn(pending: Pending, responses: McpCall['request']['inputResponses']): string | undefined {
  const response = inputResponse(responses, pending.id);
  if (response.kind !== 'elicit' || response.action === 'cancel') return undefined;
  const filled = response.action === 'accept' ? response.content : undefined;
  if (pending.kind === 'approval') return filled?.approve === true ? 'confirm' : 'deny';
  return typeof filled?.answer === 'string' ? filled.answer : undefined;
}

function outcomeOf(task: Task, canAsk: boolean): Outcome {
  const pending = firstPending(task);
  if (pending) return canAsk ? formFor(pending) : resultOf(waitingText(pending));
  if (task.status === 'completed') return resultOf(task.output);
  if (task.status === 'failed') return errorOf(task.failure);
  return errorOf({ code: 'task_stopped', message: `Task ${task.id} is ${task.status}.`, hint: '' });
}

function formFor(pending: Pending): InputRequiredResult {
  const isQuestion = pending.kind === 'question';
  const form = inputRequired.elicit({
    message: isQuestion ? pending.question : approvalText(pending),
    requestedSchema: isQuestion
      ? { type: 'object', properties: { answer: { type: 'string', title: 'Answer' } }, required: ['answer'] }
      : { type: 'object', properties: { approve: { type: 'boolean', title: 'Let it run' } }, required: ['approve'] },
  });
  return inputRequired({ inputRequests: { [pending.id]: form }, requestState: pending.taskId });
}

/** The caller is a model, so it may pass on an answer but is given no way to approve. */
function waitingText(pending: Pending): string {
  const next = `call continue_task with task "${pending.taskId}"`;
  if (pending.kind === 'question') return `The agent asks: ${pending.question}\n\nTo go on, ${next} and the answer.`;
  const how = `in the console, or with \`reach approvals approve ${pending.id}\``;
  return `${approvalText(pending)}\n\nOnly a person can decide this, ${how}. Tell the user, and afterwards ${next}.`;
}
