import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { call } from 'agent-reach/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { served } from '../server/served.js';
import { databaseFor } from '../support/database.js';
import { latch, scratchFolder, scriptedRuntime, spyTool } from '../support/runtime.js';

const SOCKET = '.s.PGSQL.5432';

/** A way to a folder's database that the test can break. */
async function unreliable(folder) {
  const url = new URL(await databaseFor(folder));
  const target = join(decodeURIComponent(url.hostname), SOCKET);
  const own = scratchFolder();
  const sockets = new Set();
  const line = { down: false, lost: 0, loses: (_request) => false };

  const proxy = createServer((client) => {
    if (line.down) return client.destroy();
    const server = connect(target);
    let deaf = false;
    for (const [socket, other] of [
      [client, server],
      [server, client],
    ]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => other.destroy());
    }
    client.on('data', (request) => {
      deaf ||= line.loses(request.toString('latin1'));
      server.write(request);
    });
    server.on('data', (answer) => {
      if (!deaf) return client.write(answer);
      line.lost++;
      client.destroy();
    });
  });
  await once(proxy.listen(join(own, SOCKET)), 'listening');
  onTestFinished(() => void proxy.close());
  const cut = () => {
    line.down = true;
    for (const socket of sockets) socket.destroy();
  };
  return Object.assign(line, { cut, database: `postgres://postgres@${encodeURIComponent(own)}:5432${url.pathname}` });
}

test('an outage refuses new tasks with 503, holds back side effects, and is then as if it had not been', async () => {
  const folder = scratchFolder();
  const line = await unreliable(folder);
  const reply = latch();
  const save = spyTool('save', 'write');
  const { reach, model, send } = await served([() => reply.opened, 'Saved.'], {
    folder,
    database: line.database,
    tools: [save],
  });
  const handle = await reach.submit({ input: 'Go' });
  await expect.poll(() => model.requests).toHaveLength(1);

  line.cut();
  reply.open(call('save'));
  await vi.waitFor(() => expect(() => reach.checkStore()).toThrow(), 30_000);
  const refused = await send('post', '/v1/tasks', { body: { input: 'More' } });
  expect([refused.status, refused.headers.get('retry-after'), (await send('get', '/healthz')).status]).toEqual([
    503,
    '1',
    503,
  ]);
  await expect(reach.submit({ input: 'More' })).rejects.toMatchObject({ code: 'store_unavailable' });
  expect(save.calls).toEqual([]);

  line.down = false;
  expect(await handle.wait()).toMatchObject({ output: 'Saved.' });
  expect([save.calls.length, model.requests.length]).toEqual([1, 2]);
  await expect.poll(async () => (await send('get', '/healthz')).status).toBe(200);
});

test('commits whose answer is lost count once, and the chain holds', async () => {
  const folder = scratchFolder();
  const line = await unreliable(folder);
  const send = spyTool('send', 'external');
  const { reach } = await scriptedRuntime([call('send'), 'Sent.'], { folder, database: line.database, tools: [send] });
  let commits = 0;
  line.loses = (request) => request.endsWith('COMMIT\0') && commits++ % 2 === 0;

  const { pending } = await reach.run({ input: 'Go' });
  expect(await (await reach.approvals.approve(pending[0].id)).wait()).toMatchObject({ output: 'Sent.' });
  expect([send.calls.length, (await reach.tasks.list()).items.length]).toEqual([1, 1]);
  expect(await reach.audit.verify()).toMatchObject({ ok: true, unsigned: [] });
  expect(line.lost).toBeGreaterThan(5);
});

test('closing does not wait for an outage to end', async () => {
  const folder = scratchFolder();
  const line = await unreliable(folder);
  const { reach, model } = await scriptedRuntime([() => latch().opened], { folder, database: line.database });
  await reach.submit({ input: 'Go' });
  await expect.poll(() => model.requests).toHaveLength(1);
  line.cut();
  await expect(reach.close()).resolves.toBeUndefined();
});
