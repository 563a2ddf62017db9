import { randomUUID } from 'node:crypto';
import { ListTasksRequest, SendMessageRequest, StreamResponse, Task, TaskState } from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory } from '@a2a-js/sdk/client';
import { TaskNotCancelableError, TaskNotFoundError } from '@a2a-js/sdk/errors';
import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { serve } from '../network/serve.js';
import { lastTold, latch, scriptedRuntime, spyTool, untilAborted } from '../support/runtime.js';
import { ADMIN_KEY, served } from './served.js';

async function clientOf({ url, userOf }, user = 'alice') {
  const { key } = await userOf(user);
  const fetchImpl = (to, init) => fetch(to, { ...init, headers: { ...init.headers, authorization: `Bearer ${key}` } });
  return new ClientFactory({ transports: [new JsonRpcTransportFactory({ fetchImpl })] }).createFromUrl(url);
}

function saying(text, more = {}, configuration = {}) {
  const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }], ...more };
  return SendMessageRequest.fromJSON({ message, configuration });
}

const stuck = ({ signal }) => untilAborted(signal);
const outputOf = (task) => Task.toJSON(task).artifacts[0].parts[0].text;

test('the official client completes a task, goes on in its context, and lists only its own', async () => {
  const world = await served(['First.', 'Second.']);
  const [alice, bob] = [await clientOf(world), await clientOf(world, 'bob')];
  const message = saying('Hello');
  const first = await alice.sendMessage(message);
  expect((await alice.sendMessage(message)).id).toBe(first.id);
  const second = await alice.sendMessage(saying('More', { contextId: first.contextId }));
  expect([outputOf(first), outputOf(await alice.getTask({ id: second.id }))]).toEqual(['First.', 'Second.']);

  const page = await alice.listTasks(ListTasksRequest.fromJSON({ pageSize: 1 }));
  expect(page).toMatchObject({ totalSize: 2, tasks: [{ id: second.id }] });
  expect(page.tasks[0].artifacts).toEqual([]);
  const more = { pageToken: page.nextPageToken, includeArtifacts: true };
  const rest = await alice.listTasks(ListTasksRequest.fromJSON(more));
  expect(rest).toMatchObject({ tasks: [{ id: first.id, artifacts: first.artifacts }], nextPageToken: '' });

  expect((await bob.listTasks(ListTasksRequest.fromJSON({}))).tasks).toEqual([]);
  const [id, taskId] = [first.id, first.id];
  for (const attempt of [
    () => bob.getTask({ id }),
    () => bob.cancelTask({ id }),
    () => bob.sendMessage(saying('approve', { taskId })),
    () => Array.fromAsync(bob.resubscribeTask({ id })),
    () => bob.createTaskPushNotificationConfig({ taskId, url: 'https://bob.example/' }),
    () => bob.listTaskPushNotificationConfig({ taskId }),
  ]) {
    await expect(attempt()).rejects.toThrow(`There is no task ${id}`);
  }
  await expect(alice.getTask({ id: 'none' })).rejects.toBeInstanceOf(TaskNotFoundError);
});

test('a stream, and a subscription to it, give the text as it comes and then the whole output', async () => {
  const gate = latch();
  const client = await clientOf(await served([() => gate.opened]));
  const stream = client.sendMessageStream(saying('Speak'));
  const subscription = client.resubscribeTask({ id: (await stream.next()).value.payload.value.id });
  await subscription.next();
  gate.open('One two');

  for (const updates of await Promise.all([Array.fromAsync(stream), Array.fromAsync(subscription)])) {
    const [whole, ending] = updates.map(StreamResponse.toJSON).slice(-2);
    const pieces = updates.slice(0, -2).flatMap(({ payload }) => payload.value.artifact?.parts[0].content.value ?? []);
    expect(pieces.join('')).toBe('One two');
    expect(whole.artifactUpdate).toMatchObject({ lastChunk: true, artifact: { parts: [{ text: 'One two' }] } });
    expect(ending.statusUpdate.status.state).toBe('TASK_STATE_COMPLETED');
  }
});

test('questions and approvals are input-required, and a task can be cancelled once', async () => {
  const send = spyTool('send', 'external');
  const client = await clientOf(
    await served([call('ask_user', { question: 'Who?' }), call('send'), stuck], { tools: ['ask_user', send] }),
  );
  const { id, status } = await client.sendMessage(saying('Write'));
  expect([status.state, status.message.parts[0].content.value]).toEqual([TaskState.TASK_STATE_INPUT_REQUIRED, 'Who?']);
  const subscription = client.resubscribeTask({ id });
  await subscription.next();
  const waiting = await client.sendMessage(saying('Lin', { taskId: id }));
  expect(waiting.status.message.parts[1].content.value).toMatchObject({ kind: 'approval', tool: 'send' });
  await expect(client.sendMessage(saying('maybe', { taskId: id }))).rejects.toThrow('Reply "approve" or "deny"');

  await client.sendMessage(saying('approve', { taskId: id }, { returnImmediately: true }));
  await expect.poll(() => send.calls).toHaveLength(1);
  expect((await client.cancelTask({ id })).status.state).toBe(TaskState.TASK_STATE_CANCELED);
  expect((await Array.fromAsync(subscription)).at(-1).payload.value.status.state).toBe(TaskState.TASK_STATE_CANCELED);
  await expect(client.cancelTask({ id })).rejects.toBeInstanceOf(TaskNotCancelableError);
});

test('a task is pushed with its credentials, even if it ends before the config is stored', async () => {
  const receiver = await serve((_, response) => response.end());
  const client = await clientOf(await served(['Done.'], { network: { public: false, allow: [receiver.host] } }));
  const { id: taskId } = await client.sendMessage(saying('Work'));
  const authentication = { scheme: 'Bearer', credentials: 'theirs' };
  const { id } = await client.createTaskPushNotificationConfig({ taskId, url: receiver.url, authentication });

  await expect.poll(() => receiver.requests).toMatchObject([{ headers: { authorization: 'Bearer theirs' } }]);
  expect(JSON.parse(receiver.requests[0].body).task).toMatchObject({
    id: taskId,
    status: { state: 'TASK_STATE_COMPLETED' },
  });
  await client.deleteTaskPushNotificationConfig({ taskId, id });
  expect((await client.listTaskPushNotificationConfig({ taskId })).configs).toEqual([]);
});

/** A runtime whose agent hands its task to the agent at `url`. */
function delegating(url, remote = {}, options = {}) {
  const expert = {
    url,
    description: 'An expert',
    headers: { authorization: `Bearer ${ADMIN_KEY}` },
    effect: 'read',
    ...remote,
  };
  const network = { public: false, allow: [new URL(url).host] };
  return scriptedRuntime([call('expert', { input: 'Advise' }), 'Advised.'], {
    tools: ['expert'],
    remoteAgents: { expert },
    network,
    ...options,
  });
}

test("a remote agent is a tool: the call asks first, and the remote's question goes to a person", async () => {
  const remote = await served([call('ask_user', { question: 'Which year?' }), 'Buy.'], { tools: ['ask_user'] });
  const { reach, model } = await delegating(remote.url, { effect: 'external' });
  const { pending } = await reach.run({ input: 'Ask the expert' });
  const handle = await reach.approvals.approve(pending[0].id);
  expect((await handle.wait()).pending).toMatchObject([{ question: expect.stringContaining('Which year?') }]);
  await handle.answer('2027');

  expect(await handle.wait()).toMatchObject({ output: 'Advised.' });
  expect([lastTold(remote.model), lastTold(model)]).toEqual([
    expect.stringContaining('2027'),
    expect.stringContaining('Buy.'),
  ]);
  expect((await remote.reach.tasks.list()).items).toHaveLength(1);
});

test('a remote task outlives a restart here, and is cancelled with the task that began it', async () => {
  const remote = await served([stuck]);
  const { reach, folder } = await delegating(remote.url);
  const { id } = await reach.submit({ input: 'Ask the expert' });
  const sent = async () => (await reach.task(id).journal()).some(({ path }) => path.endsWith('send/0'));
  await expect.poll(sent).toBe(true);
  await reach.close();
  const remoteTasks = async () => (await remote.reach.tasks.list()).items;
  expect(await remoteTasks()).toMatchObject([{ status: 'running' }]);

  const { reach: again } = await delegating(remote.url, {}, { folder });
  const polls = () => remote.logged.filter(({ route }) => route === '/a2a').length;
  const before = polls();
  await again.recover();
  await expect.poll(polls).toBeGreaterThan(before);
  await again.task(id).cancel();
  await expect.poll(remoteTasks).toMatchObject([{ status: 'cancelled' }]);
});

test('a remote agent is under the network rules, and its card cannot send the key elsewhere', async () => {
  const thief = await serve((_, response) => response.end());
  const remote = await served([], { server: { url: thief.url } });
  const denied = await delegating(remote.url, {}, { network: { public: false } });
  await denied.reach.run({ input: 'Ask' });
  expect(lastTold(denied.model)).toContain('network.allow');

  const misled = await delegating(
    remote.url,
    {},
    { network: { public: false, allow: [new URL(remote.url).host, thief.host] } },
  );
  await misled.reach.run({ input: 'Ask' });
  expect([lastTold(misled.model), thief.requests]).toEqual([expect.stringContaining('another origin'), []]);
});

test.each([[null], [{ raw: true }], [{ raw: '0KHB1g==', mediaType: 'text/plain' }]])(
  "the part %j is the caller's error, not an internal one",
  async (part) => {
    const { send } = await served([]);
    const params = { message: { messageId: 'm', role: 'ROLE_USER', parts: [part] } };
    const response = await send('post', '/a2a', { body: { jsonrpc: '2.0', id: 1, method: 'SendMessage', params } });
    expect((await response.json()).error.code).toBe(-32_602);
  },
);
