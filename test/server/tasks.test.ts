import { Client } from 'agent-reach/client';
import { createHandler } from 'agent-reach/server';
import { call } from 'agent-reach/testing';
import { expect, onTestFinished, test } from 'vitest';
import { lastTold, latch, scriptedRuntime, spyTool, untilAborted } from '../support/runtime.js';
import { ADMIN_KEY, served } from './served.js';

const stuck = ({ signal }) => untilAborted(signal);

test('a task is on disk before its 202, and can be waited for', async () => {
  const gate = latch();
  const { send, folder, admin } = await served([() => gate.opened]);
  const response = await send('post', '/v1/tasks', { body: { input: '你好' } });
  const { id } = await response.json();
  expect(response.status).toBe(202);
  const { reach: other } = await scriptedRuntime([], { folder });
  expect(await other.task(id).get()).toMatchObject({ input: '你好' });

  const waited = admin.get('/v1/tasks/{id}', { params: { id }, query: { wait: 'true' } });
  gate.open('Done.');
  expect(await waited).toMatchObject({ status: 'completed', output: 'Done.' });
  const atOnce = await send('post', '/v1/tasks?wait=true', { body: { input: 'Again' } });
  expect([atOnce.status, (await atOnce.json()).output]).toEqual([200, 'Done.']);
});

test('one Idempotency-Key makes one task, also when two servers get it at once', async () => {
  const first = await served(['Done.']);
  const second = await served(['Done.'], { folder: first.folder });
  const request = { body: { input: 'Pay', wait: true }, headers: { 'Idempotency-Key': 'order-1' } };
  const tasks = await Promise.all([first, second, first, second].map(({ admin }) => admin.post('/v1/tasks', request)));
  expect(new Set(tasks.map(({ id, output }) => `${id} ${output}`))).toEqual(new Set([`${tasks[0].id} Done.`]));
  expect(first.model.requests.length + second.model.requests.length).toBe(1);

  const changed = first.admin.post('/v1/tasks', { ...request, body: { input: 'Pay more' } });
  await expect(changed).rejects.toMatchObject({ status: 409, code: 'idempotency_conflict' });
  expect((await (await first.userOf('bob')).post('/v1/tasks', request)).id).not.toBe(tasks[0].id);
});

test('a repeated message that answered a question does not become a new task', async () => {
  const { admin } = await served([call('ask_user', { question: 'Which?' }), 'Blue it is.'], { tools: ['ask_user'] });
  const { id } = await admin.run({ input: 'Paint it', thread: 't' });
  const reply = () => admin.run({ input: 'Blue', thread: 't' }, { headers: { 'Idempotency-Key': 'm2' } });
  expect([await reply(), await reply()]).toMatchObject([{ id }, { id, output: 'Blue it is.' }]);
});

test('tasks are listed in pages, newest first', async () => {
  const { admin } = await served(['Done.']);
  for (const input of ['1', '2', '3']) await admin.run({ input });
  const page = await admin.get('/v1/tasks', { query: { limit: 2 } });
  expect(page.items.map(({ input }) => input)).toEqual(['3', '2']);
  expect(await admin.get('/v1/tasks', { query: { after: page.next } })).toMatchObject({
    items: [{ input: '1' }],
    next: null,
  });
});

test('a question is answered, a call approved, and a task cancelled', async () => {
  const send = spyTool('send', 'external');
  const script = [call('ask_user', { question: 'To whom?' }), call('send', { to: 'lin' }), stuck];
  const { admin, model } = await served(script, { tools: ['ask_user', send] });
  const { id, pending } = await admin.run({ input: 'Write' });
  expect(pending).toMatchObject([{ kind: 'question', question: 'To whom?' }]);
  await admin.post('/v1/tasks/{id}/answer', { params: { id }, query: { wait: 'true' }, body: { text: 'Lin' } });
  expect(lastTold(model)).toContain('Lin');

  const [approval] = (await admin.get('/v1/approvals')).items;
  const decide = () => admin.post('/v1/approvals/{id}', { params: approval, body: { decision: 'approve' } });
  expect(await decide()).toMatchObject({ taskId: id });
  await expect(decide()).rejects.toMatchObject({ status: 404 });
  await expect.poll(() => send.calls).toEqual([{ to: 'lin' }]);
  expect(await admin.post('/v1/tasks/{id}/cancel', { params: { id } })).toMatchObject({ status: 'cancelled' });
});

test('a long result and an image can be fetched, and neither can run as a page', async () => {
  const page = `<script>alert(1)</script>${'字'.repeat(100_000)}`;
  const { admin } = await served([call('read'), 'Done.'], { tools: [spyTool('read', 'read', () => page)] });
  const { id } = await admin.run({ input: 'Read', images: [`data:image/svg+xml;base64,${btoa('<svg/>')}`] });
  const { items } = await admin.get('/v1/tasks/{id}/artifacts', { params: { id } });
  const fetched = (kind) => {
    const artifact = items.find((each) => each.kind === kind).id;
    return admin.get('/v1/tasks/{id}/artifacts/{artifact}', { params: { id, artifact } });
  };
  const [text, image] = [await fetched('text'), await fetched('image')];
  expect([await text.text(), await image.text()]).toEqual([page, '<svg/>']);
  expect(text.headers.get('content-type')).toBe('text/plain; charset=utf-8');
  expect(image.headers.get('content-security-policy')).toContain('sandbox');
});

test('a full queue gives 429 with Retry-After, and one user cannot fill it', async () => {
  const { send, userOf } = await served([stuck], { limits: { runningTasks: 1, queuedTasks: 3 } });
  const post = ({ key }) => send('post', '/v1/tasks', { key, body: { input: 'Work' } });
  const [alice, bob, carol] = [await userOf('alice'), await userOf('bob'), await userOf('carol')];
  const statuses = [];
  for (const user of [alice, alice, alice, bob, bob]) statuses.push((await post(user)).status);
  expect(statuses).toEqual([202, 202, 429, 202, 202]);

  const refused = await post(carol);
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
  const [task] = (await alice.get('/v1/tasks')).items;
  await alice.post('/v1/tasks/{id}/cancel', { params: task });
  expect((await post(alice)).status).toBe(202);
});

test.each([
  ['broken JSON', '{"input":', 400, 'not JSON'],
  ['GBK', Buffer.from('7b22696e707574223a22c4e3bac3227d', 'hex'), 400, 'UTF-8'],
  ['a misspelt key', { imput: 'Hi' }, 400, 'Did you mean \\"input\\"'],
  ['an unknown agent', { input: 'Hi', agent: 'nobody' }, 400, 'helper'],
  ['deep nesting', `{"input":"Hi","context":${'['.repeat(20_000)}${']'.repeat(20_000)}}`, 400, 'nested'],
  ['a large body', { input: 'x'.repeat(60_000) }, 413, 'maxBodyBytes'],
  ['a large body in chunks', new Blob(['x'.repeat(60_000)]).stream(), 413, 'maxBodyBytes'],
])('%s gets problem details that name the cause', async (_, body, status, told) => {
  const { send } = await served([], { server: { maxBodyBytes: 50_000 } });
  const response = await send('post', '/v1/tasks', { body, duplex: 'half' });
  expect([response.status, response.headers.get('content-type')]).toEqual([status, 'application/problem+json']);
  expect(await response.text()).toContain(told);
});

test('members of a shared thread talk in one conversation, and a removed one sees no more', async () => {
  const { userOf, model } = await served(['Noted.', call('send'), 'Sent.'], { tools: [spyTool('send', 'external')] });
  const [alice, bob, carol] = [await userOf('alice'), await userOf('bob'), await userOf('carol')];
  const { id } = await alice.post('/v1/shared-threads', { body: { title: 'Launch', members: ['bob'] } });
  const first = await alice.run({ input: 'We launch on Friday', thread: id });
  const second = await bob.run({ input: 'Tell the team', thread: id });
  expect(second).toMatchObject({ user: id, speaker: 'bob', status: 'waiting' });
  expect(model.requests[1].messages[0].text).toContain('We launch on Friday');
  expect((await alice.get('/v1/approvals')).items).toMatchObject([{ taskId: second.id }]);
  expect((await bob.get('/v1/tasks', { query: { thread: id } })).items).toHaveLength(2);
  expect((await bob.get('/v1/threads')).items).toMatchObject([{ id, tasks: 2, title: 'We launch on Friday' }]);
  await expect(carol.run({ input: 'Me too', thread: id })).rejects.toMatchObject({ status: 404 });

  const member = '/v1/shared-threads/{id}/members/{user}';
  await expect(bob.put(member, { params: { id, user: 'carol' } })).rejects.toMatchObject({ status: 403 });
  await alice.delete(member, { params: { id, user: 'bob' } });
  await expect(Array.fromAsync(bob.events(first.id))).rejects.toMatchObject({ status: 404 });
});

test('metrics count tasks and tokens, and log lines carry the task id but no text', async () => {
  const { admin, logged } = await served([call('made_up'), 'The secret answer.']);
  const { id } = await admin.run({ input: 'The secret question' });
  const metrics = await (await admin.get('/metrics')).text();
  expect(metrics).toContain('reach_task_seconds_count{agent="helper",status="completed"} 1');
  expect(metrics).toMatch(/reach_tokens_total\{model="scripted\/model",direction="output"\} [1-9]/);
  expect(metrics).not.toMatch(new RegExp(`${id}|made_up`));
  expect(logged).toContainEqual(expect.objectContaining({ msg: 'request', status: 202, taskId: id }));
  expect(logged).toContainEqual(expect.objectContaining({ msg: 'task.finished', status: 'completed', taskId: id }));
  expect(JSON.stringify(logged)).not.toContain('secret');
});

test('the handler can be mounted under a path of another app', async () => {
  const { reach } = await scriptedRuntime(['Mounted.'], { server: { log: 'silent' } });
  const handler = await createHandler(reach, { adminKey: ADMIN_KEY, basePath: '/agents' });
  onTestFinished(handler.close);
  const url = 'http://localhost/agents';
  const client = new Client({ url, key: ADMIN_KEY, fetch: (...given) => handler.fetch(new Request(...given)) });
  expect(await client.run({ input: 'Hello' })).toMatchObject({ output: 'Mounted.' });
  expect((await client.get('/openapi.json')).servers).toEqual([{ url }]);
});

test('the audit names the admin who approved, and an ended task can be rolled back', async () => {
  const script = [call('write_file', { path: 'a.txt', content: 'A' }), call('send'), 'Done.'];
  const { userOf } = await served(script, { tools: ['write_file', spyTool('send', 'external')] });
  const [alice, boss] = [await userOf('alice'), await userOf('boss', { roles: ['admin'] })];
  const { id, pending } = await alice.run({ input: 'Work' });
  const rollBack = () => alice.post('/v1/tasks/{id}/rollback', { params: { id } });
  await expect(rollBack()).rejects.toMatchObject({ status: 409 });
  await boss.post('/v1/approvals/{id}', { params: pending[0], body: { decision: 'approve' } });
  await alice.get('/v1/tasks/{id}', { params: { id }, query: { wait: 'true' } });

  expect((await alice.get('/v1/audit')).items[0]).toMatchObject({ tool: 'send', answeredBy: 'boss' });
  expect(await rollBack()).toMatchObject({
    remaining: expect.arrayContaining([expect.objectContaining({ tool: 'send' })]),
  });
  expect(await boss.post('/v1/audit/verify')).toMatchObject({ ok: true });
  expect(await alice.get('/v1/usage', { query: { by: 'user,day' } })).toMatchObject({
    items: [{ user: 'alice', modelCalls: 3 }],
  });
});

test('a memory is added, found and forgotten', async () => {
  const alice = await (await served([])).userOf('alice');
  const { id } = await alice.post('/v1/memories', { body: { text: '我住在杭州' } });
  expect((await alice.get('/v1/memory-search', { query: { query: '杭州' } })).items).toMatchObject([{ id }]);
  await alice.delete('/v1/memories/{id}', { params: { id } });
  expect((await alice.get('/v1/memories')).items).toEqual([]);
});

test("a file that a task wrote can be downloaded, and nothing outside its user's workspace", async () => {
  const { userOf } = await served([call('write_file', { path: '报告.md', content: '# Hi' }), 'Done.'], {
    tools: ['write_file'],
  });
  const alice = await userOf('alice');
  const { id } = await alice.run({ input: 'Write' });
  const download = (path) => alice.get('/v1/tasks/{id}/file', { params: { id }, query: { path } });
  expect(await (await download('报告.md')).text()).toBe('# Hi');
  const refusals = ['../../reach.db', 'none.md', '.', 'a\0b'].map((path) =>
    download(path).catch(({ status }) => status),
  );
  expect(await Promise.all(refusals)).toEqual([403, 404, 400, 400]);
});

test("a task joins its caller's trace, and can be read as a tree, replayed and forked", async () => {
  const { admin } = await served([call('look'), 'Done.'], { tools: [spyTool('look', 'read')] });
  const trace = '4bf92f3577b34da6a3ce929d0e0e4736';
  const params = await admin.run({ input: 'Look' }, { headers: { traceparent: `00-${trace}-00f067aa0ba902b7-01` } });
  expect(JSON.stringify(await admin.get('/v1/tasks/{id}/export', { params }))).toContain(trace);
  expect((await admin.get('/v1/tasks/{id}/trace', { params })).children.map(({ kind }) => kind)).toEqual([
    'model',
    'tool',
    'model',
  ]);
  expect(await admin.post('/v1/tasks/{id}/replay', { params })).toMatchObject({ same: true });
  const misspelt = admin.post('/v1/tasks/{id}/fork', { params, body: { model: 'opnai/gpt' } });
  await expect(misspelt).rejects.toMatchObject({ status: 400, hint: expect.stringContaining('openai') });
  const fork = await admin.post('/v1/tasks/{id}/fork', { params, body: { at: 'turn/2' } });
  expect(await admin.get('/v1/tasks/{id}', { params: fork, query: { wait: 'true' } })).toMatchObject({
    output: 'Done.',
  });
});
