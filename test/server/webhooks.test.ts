import { call } from 'agent-reach/testing';
import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { serve } from '../network/serve.js';
import { scriptedRuntime, spyTool } from '../support/runtime.js';
import { served } from './served.js';

const DAY = 86_400_000;
const only = ({ host }) => ({ network: { public: false, allow: [host] } });
const deliver = (reach, daysOn = 0) => reach.webhooks.deliverDue(undefined, Date.now() + daysOn * DAY);

/** OpenAI signs its own webhooks by the same standard, so its client is an independent check. */
const verified = ({ body, headers }, secret) => new OpenAI({ apiKey: '-' }).webhooks.unwrap(body, headers, secret);

test("a user's webhook gets the chosen events of that user's tasks, signed", async () => {
  const receiver = await serve((_, response) => response.end());
  const { userOf, reach } = await served([call('send', { to: '小林' })], {
    tools: [spyTool('send', 'external')],
    ...only(receiver),
  });
  const [alice, bob] = [await userOf('alice'), await userOf('bob')];
  const { secret } = await alice.post('/v1/webhooks', { body: { url: receiver.url, events: ['approval.requested'] } });
  await bob.run({ input: 'Send' });
  const { id } = await alice.run({ input: 'Send' });

  await expect.poll(() => receiver.requests).toHaveLength(1);
  const [request] = receiver.requests;
  const data = { taskId: id, user: 'alice', args: { to: '小林' } };
  expect(await verified(request, secret)).toMatchObject({ type: 'approval.requested', data });
  await expect(verified({ ...request, body: `${request.body} ` }, secret)).rejects.toThrow('signature');
  expect(JSON.stringify(await alice.get('/v1/webhooks'))).not.toContain(secret);

  await reach.keys.revoke(alice.keyId);
  expect(await reach.webhooks.list()).toEqual([]);
});

test('a failed delivery is retried after a restart, under the same id, by one of two processes', async () => {
  const receiver = await serve((_, response) => response.writeHead(receiver.requests.length === 1 ? 500 : 204).end());
  const options = { ...only(receiver), webhooks: { crm: { url: receiver.url, secret: `whsec_${'a'.repeat(44)}` } } };
  const { reach, folder } = await scriptedRuntime(['Done.'], options);
  await reach.webhooks.configure();
  await reach.run({ input: 'Work', user: 'anyone' });
  await deliver(reach);
  expect(await reach.webhooks.undelivered('crm')).toMatchObject([{ attempts: 1, error: 'The receiver answered 500.' }]);
  await reach.close();

  const [a, b] = [await scriptedRuntime([], { ...options, folder }), await scriptedRuntime([], { ...options, folder })];
  await Promise.all([deliver(a.reach, 1), deliver(b.reach, 1)]);
  const [first, second, ...more] = receiver.requests;
  expect([second.headers['webhook-id'], second.body, more]).toEqual([first.headers['webhook-id'], first.body, []]);
  expect(await a.reach.webhooks.undelivered('crm')).toEqual([]);
});

test('a private address that the network rules do not allow is never called, and is given up in the end', async () => {
  const receiver = await serve((_, response) => response.end());
  const { reach } = await scriptedRuntime(['Done.']);
  const { id } = await reach.webhooks.create({ url: receiver.url });
  await reach.run({ input: 'Work' });
  for (let day = 0; day < 24; day += 2) await deliver(reach, day);
  const error = expect.stringContaining('not a public address');
  expect(await reach.webhooks.undelivered(id)).toMatchObject([{ attempts: 9, dueAt: null, error }]);
  expect(receiver.requests).toEqual([]);
});

test('a redirect does not pass for a delivery, and a receiver that hangs holds up no other', async () => {
  const receiver = await serve(({ url }, response) => {
    if (url !== '/hang') response.writeHead(url === '/old' ? 302 : 200, { location: '/login' }).end();
  });
  const { reach } = await served(['Done.'], only(receiver));
  await reach.webhooks.create({ url: `${receiver.url}/hang` });
  await reach.run({ input: 'Work' });
  await expect.poll(() => receiver.requests).toHaveLength(1);
  const { id } = await reach.webhooks.create({ url: `${receiver.url}/old` });
  await reach.run({ input: 'Work' });
  await expect
    .poll(() => reach.webhooks.undelivered(id), { timeout: 10_000 })
    .toMatchObject([{ error: expect.stringContaining('/login') }]);
});
