import { ClientFactory, JsonRpcTransportFactory } from '@a2a-js/sdk/client';
import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { serve } from '../network/serve.js';
import { ADMIN_KEY, served } from '../server/served.js';

function clientOf(url, key) {
  const fetchImpl = (to, init) => fetch(to, { ...init, headers: { ...init.headers, authorization: `Bearer ${key}` } });
  return new ClientFactory({ transports: [new JsonRpcTransportFactory({ fetchImpl })] }).createFromUrl(url);
}

/** A task that waits on a thread which Ann and Bob share, and an A2A client for each and for an admin. */
async function sharedTask() {
  const receiver = await serve((_, response) => response.end());
  const { reach, url, userOf } = await served([call('ask_user', { question: 'Who?' }), 'Done.'], {
    tools: ['ask_user'],
    network: { public: false, allow: [receiver.host] },
  });
  const { id: thread } = await reach.threads.share({ title: 'Plans', members: ['bob'] }, { user: 'ann' });
  const { id: taskId } = await reach.run({ input: 'Plan', user: 'ann', thread });
  const keys = [(await userOf('ann')).key, (await userOf('bob')).key, ADMIN_KEY];
  const [ann, bob, admin] = await Promise.all(keys.map((key) => clientOf(url, key)));
  const follow = (client, path) =>
    client.createTaskPushNotificationConfig({ taskId, id: 'one', url: receiver.url + path });
  const pathsOf = async (client) =>
    (await client.listTaskPushNotificationConfig({ taskId })).configs.map((config) => new URL(config.url).pathname);
  return { reach, receiver, thread, taskId, ann, bob, admin, follow, pathsOf };
}

test("a member's push config is not replaced by another's with the same id", async () => {
  const { ann, bob, follow, pathsOf } = await sharedTask();
  await follow(ann, '/ann');
  await follow(bob, '/old');
  await follow(bob, '/bob');
  expect([await pathsOf(ann), await pathsOf(bob)]).toEqual([['/ann'], ['/bob']]);
});

test("a member's push config is deleted by them or an admin, and by no other member", async () => {
  const { taskId, ann, bob, admin, follow, pathsOf } = await sharedTask();
  await follow(ann, '/ann');
  await bob.deleteTaskPushNotificationConfig({ taskId, id: 'one' });
  expect(await pathsOf(ann)).toEqual(['/ann']);

  await follow(bob, '/bob');
  await bob.deleteTaskPushNotificationConfig({ taskId, id: 'one' });
  expect(await pathsOf(admin)).toEqual(['/ann']);
  await admin.deleteTaskPushNotificationConfig({ taskId, id: 'one' });
  expect(await pathsOf(ann)).toEqual([]);
});

test('a member who is taken out of a thread is no longer pushed its tasks', async () => {
  const { reach, receiver, thread, taskId, ann, bob, admin, follow, pathsOf } = await sharedTask();
  await follow(ann, '/ann');
  await follow(bob, '/bob');
  await reach.threads.remove(thread, 'bob', { user: 'ann' });
  expect(await pathsOf(admin)).toEqual(['/ann']);

  await reach.task(taskId).answer('Cy');
  const toldOfEnd = () => receiver.requests.filter(({ body }) => body.includes('Done.')).map(({ url }) => url);
  await expect.poll(toldOfEnd).toContain('/ann');
  expect(toldOfEnd()).not.toContain('/bob');
});
