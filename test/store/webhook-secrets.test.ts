import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { serve } from '../network/serve.js';
import { inStore } from '../support/database.js';
import { scriptedRuntime } from '../support/runtime.js';

const CONFIGURED = `whsec_${'c'.repeat(44)}`;

async function withWebhook() {
  const receiver = await serve((_, response) => response.end());
  const open = (more = {}) =>
    scriptedRuntime(['Done.'], { network: { public: false, allow: [receiver.host] }, ...more });
  const { reach, folder } = await open({ webhooks: { crm: { url: `${receiver.url}/crm`, secret: CONFIGURED } } });
  const webhook = await reach.webhooks.create({ url: `${receiver.url}/made` });
  return { reach, folder, receiver, webhook, open };
}

test('the database holds no credential of a webhook, and another runtime still signs with it', async () => {
  const { reach, folder, receiver, webhook, open } = await withWebhook();
  await reach.webhooks.configure();
  const { id } = await reach.run({ input: 'Work' });
  const push = {
    url: `${receiver.url}/push`,
    headers: { authorization: 'Bearer t0ken-1' },
    push: { token: 't0ken-1' },
  };
  await reach.webhooks.setPush(id, 'one', push, {});

  const rows = await inStore(folder, 'SELECT * FROM webhooks');
  expect(rows).toHaveLength(3);
  for (const secret of [webhook.secret, CONFIGURED, 'whsec_', 't0ken-1']) {
    expect(JSON.stringify(rows)).not.toContain(secret);
  }

  await (await open({ folder })).reach.webhooks.deliverDue(async () => ({}));
  const sentTo = (path) => receiver.requests.find(({ url }) => url === path);
  const { webhooks } = new OpenAI({ apiKey: '-' });
  await webhooks.unwrap(sentTo('/made').body, sentTo('/made').headers, webhook.secret);
  await webhooks.unwrap(sentTo('/crm').body, sentTo('/crm').headers, CONFIGURED);
  expect(sentTo('/push').headers.authorization).toBe('Bearer t0ken-1');
});

test('a webhook whose URL was changed in the database is not sent', async () => {
  const { reach, folder, receiver, webhook } = await withWebhook();
  await inStore(folder, "UPDATE webhooks SET definition = replace(definition, '/made', '/other')");
  await reach.run({ input: 'Work' });
  await reach.webhooks.deliverDue();
  expect(await reach.webhooks.undelivered(webhook.id)).toMatchObject([{ error: expect.stringContaining('changed') }]);
  expect(receiver.requests).toEqual([]);
});

test('the push of a task goes when that task is erased', async () => {
  const { reach, folder, receiver } = await withWebhook();
  const { id } = await reach.run({ input: 'Work' });
  await reach.webhooks.setPush(id, 'one', { url: receiver.url, push: {} }, {});
  await expect.poll(() => reach.audit.prune({ days: 0 })).toEqual({ erased: 1 });
  expect(await inStore(folder, 'SELECT scope FROM webhooks')).toMatchObject([{ scope: 'all' }]);
});
