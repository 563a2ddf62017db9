import { Client } from 'agent-reach/client';
import { expect, test } from 'vitest';
import { cliProject } from '../cli/project.js';
import { latch } from '../support/runtime.js';
import { ADMIN_KEY } from './served.js';

const env = { REACH_API_KEY: ADMIN_KEY };
const config = { agents: { helper: {} } };

async function started(project, port = '0') {
  const server = project.start('serve', '--port', port, '--json');
  await expect.poll(() => server.output.stdout).toContain('}');
  const { url, key = ADMIN_KEY } = JSON.parse(server.output.stdout);
  return { ...server, url, key, client: new Client({ url, key }) };
}

test('the first start prints an admin key once, and `reach keys` works beside a running server', async () => {
  const project = await cliProject({ config });
  const { url, client, child, ended } = await started(project);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(await client.get('/v1/me')).toMatchObject({ user: 'local', admin: true });

  const { json: made } = await project.json('keys', 'create', '--user', 'lin', '--role', 'support');
  const lin = new Client({ url, key: made.secret });
  expect(await lin.get('/v1/me')).toMatchObject({ user: 'lin', roles: ['support'] });
  await project.reach('keys', 'revoke', made.id);
  await expect(lin.get('/v1/me')).rejects.toMatchObject({ status: 401 });

  const second = await project.reach('serve', '--port', new URL(url).port);
  expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining('the port is in use') });
  child.kill('SIGTERM');
  await ended;
  expect((await started(project)).output.stdout).not.toContain('reach_');
});

test('SIGTERM refuses new tasks, lets a running one reach its reader, and exits with 0', async () => {
  const gate = latch();
  const project = await cliProject({ script: [() => gate.opened], config, env });
  const { client, child, ended, url } = await started(project);
  const running = client.run({ input: 'Work' });
  await expect.poll(() => project.server.requests).toHaveLength(1);

  child.kill('SIGTERM');
  await expect.poll(async () => (await fetch(`${url}/healthz`)).status).toBe(503);
  await expect(client.run({ input: 'More' })).rejects.toMatchObject({ status: 503, retryAfterMs: 1000 });
  const [task] = (await client.get('/v1/tasks')).items;
  expect(await client.get('/v1/tasks/{id}', { params: task })).toMatchObject({ status: 'running' });
  gate.open('Done.');
  expect(await running).toMatchObject({ status: 'completed', output: 'Done.' });
  const { status, stderr } = await ended;
  expect(status).toBe(0);
  expect(
    stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg),
  ).toContain('task.finished');
});

test('after a crash the next start resumes the task, and its client carries on', async () => {
  let calls = 0;
  const project = await cliProject({ script: [() => (calls++ === 0 ? latch().opened : 'Done.')], config, env });
  const { client, child, ended, url } = await started(project);
  const { id } = await client.post('/v1/tasks', { body: { input: 'Work' } });
  const events = client.events(id);
  await events.next();
  await expect.poll(() => calls).toBe(1);

  child.kill('SIGKILL');
  await ended;
  await started(project, new URL(url).port);
  expect((await Array.fromAsync(events)).at(-1)).toMatchObject({ type: 'task.finished', output: 'Done.' });
});
