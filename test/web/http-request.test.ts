import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { serve } from '../network/serve.js';
import { lastTold, openRuntime, scriptedRuntime } from '../support/runtime.js';

async function requester(listener) {
  const site = await serve(listener);
  const reach = await openRuntime({ network: { allow: [site.host] } });
  return { site, send: (args = {}) => reach.tools.call('http_request', { url: site.url, ...args }) };
}

/** Has an agent make the request, which must wait for approval, and gives what the model is then told. */
async function approved(site, args) {
  const script = [call('http_request', { url: site.url, ...args }), 'Done'];
  const { reach, model } = await scriptedRuntime(script, { tools: ['http_request'], network: { allow: [site.host] } });
  const task = await reach.run({ input: `Post to ${site.url}` });
  expect(site.requests).toEqual([]);
  await reach.approvals.approve(task.pending[0].id);
  await reach.task(task.id).wait();
  return lastTold(model);
}

test('GET runs at once, and gives the response without its cookies', async () => {
  const { site, send } = await requester((_, response) => {
    response.writeHead(200, { 'content-type': 'application/json', 'set-cookie': 'session=1' }).end('{"a":1}');
  });
  const { data } = await send({ headers: { 'X-Team': 'east' }, body: {} });
  expect(data).toMatchObject({ status: 200, body: '{"a":1}', headers: { 'content-type': 'application/json' } });
  expect(data.headers).not.toHaveProperty('set-cookie');
  expect(site.requests[0].headers['x-team']).toBe('east');
});

test.each([{ method: 'DELETE' }, { body: 'a' }, { headers: { 'X-HTTP-Method-Override': 'DELETE' } }])(
  '%j needs approval',
  async (args) => {
    const { site, send } = await requester((_, response) => response.end());
    expect((await send(args)).status).toBe('denied');
    expect(site.requests).toEqual([]);
  },
);

test('an error status brings what the server said', async () => {
  const { send } = await requester((_, response) => response.writeHead(422).end('name is missing'));
  expect(await send()).toMatchObject({
    status: 'fatal',
    error: { message: expect.stringContaining('name is missing') },
  });
});

test('a header cannot smuggle another', async () => {
  const { site, send } = await requester((_, response) => response.end());
  expect((await send({ headers: { a: 'b\r\nc: d' } })).error.code).toBe('invalid_request');
  expect(site.requests).toEqual([]);
});

test('an approved POST sends JSON, and succeeds even if its answer is binary', async () => {
  const site = await serve((_, response) => response.writeHead(201).end('\0\0'));
  expect(await approved(site, { method: 'POST', body: { name: '潮' } })).toMatch(/HTTP 201[\s\S]*binary data/);
  expect(site.requests).toMatchObject([{ body: '{"name":"潮"}', headers: { 'content-type': 'application/json' } }]);
});

test('a POST whose answer is lost is not sent again', async () => {
  const site = await serve((request) => request.socket.destroy());
  expect(await approved(site, { method: 'POST' })).toContain('may have had its effect');
  expect(site.requests).toHaveLength(1);
});
