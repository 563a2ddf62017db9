import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { Client } from 'agent-reach/client';
import { loadSuite, runSuite } from 'agent-reach/evals';
import { call, scriptedModel } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { openApiDocument } from '#internal/server/openapi.js';
import { project, suiteFile } from '../evals/suites.js';
import { embeddedOnly } from '../support/database.js';
import { scratchFolder, spyTool } from '../support/runtime.js';
import { ADMIN_KEY, served } from './served.js';

const PUBLIC = ['/healthz', '/openapi.json', '/.well-known/agent-card.json'];
const document = openApiDocument('');
const ROUTES = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ method, path, operation })),
);

/**
 * For each kind of thing that a path can name, makes one that belongs to Alice and gives the values for the path.
 * A route under a new kind fails the tests below until it has an entry here.
 */
const THINGS = {
  tasks: async ({ alice, task }) => {
    const { items } = await alice.get('/v1/tasks/{id}/artifacts', { params: task });
    return { id: task.id, artifact: items[0].id };
  },
  approvals: ({ task }) => ({ id: task.pending[0].id }),
  'shared-threads': async ({ alice }) => {
    const { id } = await alice.post('/v1/shared-threads', { body: { title: 'alice', members: ['carol'] } });
    return { id, user: 'carol' };
  },
  schedules: ({ alice }) => alice.post('/v1/schedules', { body: { cron: '0 9 1 1 *', input: 'alice' } }),
  webhooks: ({ alice }) => alice.post('/v1/webhooks', { body: { url: 'https://alice.example/' } }),
  memories: ({ alice }) => alice.post('/v1/memories', { body: { text: 'The plans of alice' } }),
  knowledge: async ({ reach, folder }) => {
    await reach.knowledge.add({ collection: 'plans', sources: [join(folder, 'workspace')] });
    return { name: 'plans' };
  },
  evals: async ({ folder }) => {
    const suite = await loadSuite(
      suiteFile({ cases: [{ id: 'kind', input: 'alice', expect: { rubric: 'Polite.' } }] }),
    );
    const judge = scriptedModel(['{"reason":"It is.","passed":true}']);
    const { id, sample } = await runSuite(suite, { config: project(['Hi.'], { data: join(folder, '.reach') }), judge });
    return { id, later: id, trial: sample[0] };
  },
  keys: ({ alice }) => ({ id: alice.keyId }),
};

/** A route that names a thing needs only that one. Any other might give away any of them. */
async function alicesWorld(route) {
  const world = await served(
    [call('write_file', { path: 'plans', content: 'Hers' }), call('send', { to: 'lin' }), 'Sent.'],
    { tools: ['write_file', spyTool('send', 'external')] },
  );
  const alice = await world.userOf('alice');
  const task = await alice.run({ input: 'A secret of alice', thread: 'alice' });
  const values = {};
  for (const kind of route.path.includes('{') ? [route.path.split('/')[2]] : Object.keys(THINGS)) {
    values[kind] = await THINGS[kind]({ ...world, alice, task });
  }

  async function attempt({ method, path, operation }, key) {
    const filled = path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(values[path.split('/')[2]][name]));
    const required = (operation.parameters ?? []).filter((each) => each.in === 'query' && each.required);
    const query = new URLSearchParams(required.map(({ name, schema }) => [name, schema.example ?? 'plans']));
    const response = await world.send(method, `${filled}?${query}`, { key, body: exampleOf(operation) });
    const endless = response.headers.get('content-type') === 'text/event-stream';
    return { status: response.status, text: endless ? String(await response.body.cancel()) : await response.text() };
  }
  return { ...world, alice, task, attempt };
}

function exampleOf({ requestBody }) {
  const schema = requestBody?.content['application/json'].schema;
  return schema && (document.components.schemas[schema.$ref?.split('/').at(-1)] ?? schema).example;
}

describe.each(ROUTES)('$method $path', (route) => {
  test("with no key, a revoked key and another user's key", async () => {
    const { reach, alice, task, userOf, attempt } = await alicesWorld(route);
    const [revoked, bob] = [await userOf('alice'), await userOf('bob')];
    await reach.keys.revoke(revoked.keyId);

    const refusal = PUBLIC.includes(route.path) ? 200 : 401;
    expect((await attempt(route, null)).status).toBe(refusal);
    expect((await attempt(route, revoked.key)).status).toBe(refusal);

    const { status, text } = await attempt(route, bob.key);
    const forAdmins = route.operation.description?.includes('`admin`');
    if (forAdmins) expect(status).toBe(403);
    else if (route.path.includes('{')) expect(status).toBe(404);
    else expect(status).toBeLessThan(300);
    expect(text).not.toContain('alice');
    if (status < 300) expect(text).not.toContain(task.id);
    expect(await reach.task(task.id).get()).toMatchObject({ status: 'waiting', pending: task.pending });

    // Bob was refused for who he is, and not because the request was wrong.
    expect([200, 201, 202, 204, 409]).toContain((await attempt(route, forAdmins ? ADMIN_KEY : alice.key)).status);
  });
});

test('a key is kept only as its hash', embeddedOnly, async () => {
  const { folder, userOf } = await served([]);
  const { key, keyId } = await userOf('alice');
  const files = readdirSync(join(folder, '.reach')).filter((name) => name.startsWith('reach.db'));
  const stored = files.map((name) => readFileSync(join(folder, '.reach', name), 'latin1')).join();
  expect(stored).toContain(keyId);
  expect(stored).not.toContain(key.slice(-40));
});

test("a backend acts for its own end users, who are not another backend's nor the user of that name", async () => {
  const { url, userOf } = await served(['Hi.']);
  const [shop, bank, plain] = [
    await userOf('shop', { backend: true }),
    await userOf('bank', { backend: true }),
    await userOf('小林'),
  ];
  const acting = ({ key }, user) => new Client({ url, key, user });
  const task = await acting(shop, '小林').run({ input: 'Hello' });
  expect(task.user).toBe('shop/小林');

  for (const other of [acting(shop, 'wu'), acting(bank, '小林'), acting(bank, 'shop/小林'), plain]) {
    await expect(other.get('/v1/tasks/{id}', { params: task })).rejects.toMatchObject({ status: 404 });
  }
  await expect(acting(plain, 'shop/小林').get('/v1/tasks')).rejects.toMatchObject({ status: 403 });
  await expect(userOf('shop/小林')).rejects.toMatchObject({ code: 'invalid_request' });
});

test('an admin sees every task, and gives that up when acting for a user', async () => {
  const { url, admin, userOf } = await served(['Hi.']);
  await (await userOf('alice')).run({ input: 'Hello' });
  const asBob = new Client({ url, key: ADMIN_KEY, user: 'bob' });
  expect((await admin.get('/v1/tasks')).items).toHaveLength(1);
  expect((await asBob.get('/v1/tasks')).items).toEqual([]);
  await expect(asBob.get('/v1/keys')).rejects.toMatchObject({ status: 403 });
});

test("a task gets its key's roles and domains, and a body cannot name any", async () => {
  const { reach, userOf } = await served(['Hi.']);
  const alice = await userOf('alice', { roles: ['support'], domains: ['tickets/east'] });
  const { id } = await alice.run({ input: 'Hello' });
  expect((await reach.task(id).journal())[0]).toMatchObject({ roles: ['support'], domains: ['tickets/east'] });
  for (const more of [{ user: 'bob' }, { roles: ['admin'] }, { model: 'other/model' }]) {
    await expect(alice.run({ input: 'Hello', ...more })).rejects.toMatchObject({ status: 400 });
  }
  expect((await alice.get('/v1/tasks', { query: { user: 'bob' } })).items).toMatchObject([{ id }]);
});

test('only known host names and origins are answered', async () => {
  const { url } = await served([], { server: { hosts: ['agents.example'], origins: ['https://app.example'] } });
  const get = (headers) =>
    new Promise((resolve) => {
      const sent = request(`${url}/v1/me`, { headers: { authorization: `Bearer ${ADMIN_KEY}`, ...headers } }, resolve);
      sent.end();
    }).then((response) => response.resume());

  expect((await get({ host: 'rebound.example' })).statusCode).toBe(403);
  expect((await get({ host: 'agents.example:8443' })).statusCode).toBe(200);
  expect((await get({ origin: 'https://other.example' })).statusCode).toBe(403);
  expect((await get({ origin: 'null' })).statusCode).toBe(403);
  expect((await get({ origin: url })).statusCode).toBe(200);
  expect((await get({ origin: 'https://app.example' })).headers['access-control-allow-origin']).toBe(
    'https://app.example',
  );
});

test('the public card, a chat and a call of an agent start no MCP server that the agent does not use', async () => {
  const sign = join(scratchFolder(), 'started');
  const unused = { command: process.execPath, args: ['-e', 'fs.writeFileSync(process.argv[1], "")', sign] };
  const { send, admin } = await served(() => 'Hello.', { mcpServers: { unused } });
  const mcpCall = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'helper', arguments: { input: 'Hi' } },
  };
  const chat = { model: 'helper', messages: [{ role: 'user', content: 'Hi' }] };

  expect(await (await send('get', '/.well-known/agent-card.json', { key: null })).text()).toContain('helper');
  expect(await (await send('post', '/v1/chat/completions', { body: chat })).text()).toContain('Hello.');
  expect(await (await send('post', '/mcp', { body: mcpCall })).text()).toContain('Hello.');
  expect(existsSync(sign)).toBe(false);
  await admin.get('/v1/capabilities');
  expect(existsSync(sign)).toBe(true);
});
