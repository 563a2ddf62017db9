import { hash } from 'node:crypto';
import { AgentCard, type Message, type SendMessageRequest, StreamResponse, Task } from '@a2a-js/sdk';
import {
  RequestMalformedError,
  TaskNotCancelableError,
  TaskNotFoundError,
  UnsupportedOperationError,
} from '@a2a-js/sdk/errors';
import type { A2ARequestHandler } from '@a2a-js/sdk/server';
import type { JsonObject, TaskHandle } from '../../index.js';
import { firstPending, reply } from '../replies.js';
import { type Asking, hasEnded, settled, submit, visibleTask } from '../tasks.js';
import { listTasks } from './list.js';
import { contentOf } from './message.js';
import { pushesOf, setPush } from './pushes.js';
import { viewOf } from './task-view.js';
import { type Extent, updatesOf } from './updates.js';

type Updates = AsyncGenerator<StreamResponse, void, undefined>;

/** A2A's methods for one request. They keep no tasks of their own: all is read from the runtime. */
export function methodsFor(asking: Asking, card: JsonObject, signal: AbortSignal): A2ARequestHandler {
  const taskOf = async (handle: TaskHandle, historyLength?: number): Promise<Task> =>
    Task.fromJSON((await viewOf(handle, checkLength(historyLength))).view);

  async function* stream(handle: TaskHandle, extent: Omit<Extent, 'signal'>): Updates {
    for await (const update of updatesOf(handle, { ...extent, signal })) yield StreamResponse.fromJSON(update);
  }

  const methods: A2ARequestHandler = {
    getAgentCard: async () => AgentCard.fromJSON(card),
    getAuthenticatedExtendedAgentCard: () =>
      Promise.reject(new UnsupportedOperationError('There is no extended card.')),

    sendMessage: async (request) => {
      const handle = await send(asking, card, request);
      if (!request.configuration?.returnImmediately) await settled(asking, handle);
      return taskOf(handle, request.configuration?.historyLength);
    },
    async *sendMessageStream(request): Updates {
      const { historyLength } = request.configuration ?? {};
      yield* stream(await send(asking, card, request), { toTheEnd: false, historyLength });
    },
    async *resubscribe({ id }): Updates {
      const handle = asking.reach.task(id);
      if (hasEnded(await handle.get(asking.caller.actor))) throw new UnsupportedOperationError(`Task ${id} has ended.`);
      yield* stream(handle, { toTheEnd: true });
    },

    getTask: async ({ id, historyLength }) => taskOf(await visibleTask(asking, id), historyLength),
    listTasks: (request) => listTasks(asking, { ...request, historyLength: checkLength(request.historyLength) }),
    cancelTask: async ({ id }) => {
      const handle = asking.reach.task(id);
      if (hasEnded(await handle.get(asking.caller.actor))) throw new TaskNotCancelableError(`Task ${id} has ended.`);
      await handle.cancel(asking.caller.actor);
      await settled(asking, handle);
      return taskOf(handle);
    },

    createTaskPushNotificationConfig: (config) => setPush(asking, config),
    listTaskPushNotificationConfigs: async ({ taskId }) => ({
      configs: await pushesOf(asking, taskId),
      nextPageToken: '',
    }),
    getTaskPushNotificationConfig: async ({ taskId, id }) => {
      const config = (await pushesOf(asking, taskId)).find((each) => each.id === id);
      return config ?? Promise.reject(new TaskNotFoundError(`Task ${taskId} has no push config ${id}.`));
    },
    deleteTaskPushNotificationConfig: ({ taskId, id }) =>
      asking.reach.webhooks.deletePush(taskId, id, asking.caller.actor),
  };
  return methods;
}

async function send(asking: Asking, card: JsonObject, request: SendMessageRequest): Promise<TaskHandle> {
  const { message, configuration } = request;
  if (!message) throw new RequestMalformedError('There is no message.');
  checkLength(configuration?.historyLength);
  const handle = await (message.taskId ? answer(asking, message) : start(asking, card, request, message));
  const push = configuration?.taskPushNotificationConfig;
  if (push) await setPush(asking, { ...push, taskId: handle.id });
  return handle;
}

function start(asking: Asking, card: JsonObject, request: SendMessageRequest, message: Message): Promise<TaskHandle> {
  const { messageId, contextId } = message;
  // Some clients use one id for many messages, so only the same message with the same id is a repeat.
  const key = `a2a-${hash('sha256', JSON.stringify([message, request.metadata])).slice(0, 24)}`;
  const metadata = { ...request.metadata, ...message.metadata };
  return submit(asking, {
    ...contentOf(message),
    agent: metadata.agent ?? card.name,
    // A repeat of the message must be the same request, so its context cannot be made at random.
    thread: contextId || key,
    context: { a2a: { messageId, metadata } },
    idempotencyKey: key,
  });
}

async function answer(asking: Asking, message: Message): Promise<TaskHandle> {
  const task = await asking.reach.task(message.taskId).get(asking.caller.actor);
  if (message.contextId && message.contextId !== (task.thread ?? task.id)) {
    throw new RequestMalformedError(`Task ${task.id} is not in the context ${message.contextId}.`);
  }
  const pending = firstPending(task);
  if (!pending) throw new UnsupportedOperationError(`Task ${task.id} is ${task.status}. Send without a taskId.`);
  return reply(asking, pending, contentOf(message).input);
}

function checkLength(historyLength: number | undefined): number | undefined {
  if (historyLength === undefined || historyLength >= 0) return historyLength;
  throw new RequestMalformedError('historyLength must be 0 or more.');
}
