import { type BaseMessageLike, coerceMessageLikeToMessage } from '@langchain/core/messages';
import type { BasePromptValueInterface } from '@langchain/core/prompt_values';
import { type Runnable, RunnableLambda } from '@langchain/core/runnables';
import { ReachError, type Runtime, type Task, type TaskRequest } from '../../index.js';
import { imagesOf } from './messages.js';

/** What a prompt, a chain or a graph's state gives. */
type Input = string | BaseMessageLike[] | BasePromptValueInterface | { messages: BaseMessageLike[] };

/**
 * One of our agents as a Runnable. Each call is a task, on the thread that `configurable.thread_id` names, if any.
 * It gives the task's output, and throws if the task fails or waits for a person.
 */
export function toRunnable(
  reach: Pick<Runtime, 'run'>,
  request: Omit<TaskRequest, 'input'> = {},
): Runnable<Input, unknown> {
  return RunnableLambda.from(async (input: Input, { signal, configurable }): Promise<unknown> => {
    const messages = messagesOf(input).map(coerceMessageLikeToMessage);
    const last = messages.pop();
    const thread = request.thread ?? configurable?.thread_id?.toString();
    // A thread already holds the earlier turns.
    const earlier = messages.filter(({ type }) => thread === undefined || type === 'system');
    const history = earlier.map(({ type, text }) => `${type}: ${text}`).join('\n\n') || undefined;
    const images = last && imagesOf(last);
    return outputOf(await reach.run({ signal, history, images, ...request, thread, input: last?.text ?? '' }));
  }).withConfig({ runName: request.agent ?? 'agent-reach' });
}

function messagesOf(input: Input): BaseMessageLike[] {
  if (typeof input === 'string') return [input];
  if (Array.isArray(input)) return input;
  return 'toChatMessages' in input ? input.toChatMessages() : input.messages;
}

function outputOf(task: Task<unknown>): unknown {
  if (task.status === 'completed') return task.output;
  if (task.status === 'failed') throw new ReachError(task.failure, { cause: task });
  const hint =
    "The task is this error's `cause`. If it waits, answer it, and get its output from reach.task(id).wait().";
  throw new ReachError(
    { code: `task_${task.status}`, message: `The task ${task.id} is ${task.status}.`, hint },
    { cause: task },
  );
}
