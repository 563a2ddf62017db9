import { Client } from 'agent-reach/client';
import { call } from 'agent-reach/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { eventStream } from '#internal/server/sse.js';
import { latch, spyTool } from '../support/runtime.js';
import { ADMIN_KEY, served } from './served.js';

const idsIn = (text) => [...text.matchAll(/^id: (\d+)$/gm)].map(([, id]) => Number(id));

test('events resume after Last-Event-ID, and an EventSource is told when there are no more', async () => {
  const { admin, send, reach } = await served([call('look'), 'One\n\ndata: two'], { tools: [spyTool('look', 'read')] });
  const { id } = await admin.run({ input: 'Look' });
  const all = (await reach.task(id).journal()).map(({ seq }) => seq);
  const after = (seq) => send('get', `/v1/tasks/${id}/events`, { headers: { 'last-event-id': String(seq) } });

  expect(idsIn(await (await after(0)).text())).toEqual(all);
  expect(idsIn(await (await after(3)).text())).toEqual(all.slice(3));
  expect((await after(all.length)).status).toBe(204);
  expect((await after('soon')).status).toBe(400);
  expect(await Array.fromAsync(admin.events(id))).toEqual(await Array.fromAsync(reach.task(id).events()));
});

test('a reader that leaves does not cancel the task', async () => {
  const gate = latch();
  const { admin, reach } = await served([() => gate.opened]);
  const { id } = await admin.post('/v1/tasks', { body: { input: 'Work' } });
  for await (const event of admin.events(id)) if (event.type === 'task.started') break;
  await admin.get('/healthz');
  gate.open('Done.');
  expect(await reach.task(id).wait()).toMatchObject({ status: 'completed' });
});

test('the client picks up a stream that broke in the middle of a reply, with nothing lost or repeated', async () => {
  const gate = latch();
  const generate = async ({ onText }) => {
    onText('Half ');
    await gate.opened;
    onText('whole.');
    return { model: 'slow/model', text: 'Half whole.', calls: [], usage: { inputTokens: 1, outputTokens: 1 } };
  };
  const { url } = await served([], { model: { id: 'slow/model', generate } });
  let line = new AbortController();
  const client = new Client({ url, key: ADMIN_KEY, fetch: (to, init) => fetch(to, { ...init, signal: line.signal }) });
  const { id } = await client.post('/v1/tasks', { body: { input: 'Speak' } });

  const seqs = [];
  let [text, broke] = ['', false];
  for await (const event of client.events(id)) {
    if ('seq' in event) seqs.push(event.seq);
    if (event.type === 'text.withdrawn') text = '';
    if (event.type !== 'text.delta') continue;
    text += event.text;
    if (broke) gate.open();
    else [line] = [new AbortController(), line.abort()];
    broke = true;
  }
  expect(text).toBe('Half whole.');
  expect(seqs).toEqual(seqs.map((_, at) => at + 1));
});

test('a stream takes from its source only as fast as it is read, and stops it when the reader leaves', async () => {
  let [made, signal] = [0, undefined];
  const response = eventStream({}, async function* (given) {
    signal = given;
    for (; made < 10_000; made++) yield 'x'.repeat(100_000);
  });
  const reader = response.body.getReader();
  for (let read = 0; read < 5; read++) await reader.read();
  await new Promise(setImmediate);
  expect(made).toBeLessThan(10);
  await reader.cancel();
  expect(signal.aborted).toBe(true);
});

test("the feed has the caller's own tasks, from whichever process runs them", async () => {
  const { userOf, folder } = await served(['Done.']);
  const other = await served(['Done.'], { folder });
  const changes = (await userOf('alice')).changes();
  const first = changes.next();
  await other.reach.run({ input: 'Work', user: 'bob' });
  const { id } = await other.reach.run({ input: 'Work', user: 'alice' });

  const seen = [(await first).value, (await changes.next()).value, (await changes.next()).value];
  await changes.return();
  expect(seen.map(({ type, taskId }) => [type, taskId])).toEqual([
    ['task.submitted', id],
    ['task.started', id],
    ['task.finished', id],
  ]);
});

test('a stream whose key is revoked fails, instead of ending as if its task had', async () => {
  const gate = latch();
  const { userOf, reach, model, logged } = await served([() => gate.opened]);
  const alice = await userOf('alice');
  const { id } = await alice.post('/v1/tasks', { body: { input: 'Work' } });
  await expect.poll(() => model.requests).toHaveLength(1);
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const reading = Array.fromAsync(alice.events(id, { after: (await reach.task(id).journal()).length }));
  while (!logged.some(({ route }) => route === '/v1/tasks/{id}/events')) await new Promise(setImmediate);

  await reach.keys.revoke(alice.keyId);
  vi.advanceTimersByTime(15_000);
  await expect(reading).rejects.toMatchObject({ code: 'unauthorized' });
  gate.open('Done.');
});
