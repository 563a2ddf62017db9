import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import { ADMIN_KEY, served } from '../server/served.js';
import { openRuntime, untilAborted } from '../support/runtime.js';
import { serve } from './serve.js';

async function askRemote(url, more) {
  const headers = { authorization: `Bearer ${ADMIN_KEY}` };
  const expert = { url, description: 'An expert', headers, effect: 'read', ...more };
  const reach = await openRuntime({ remoteAgents: { expert }, network: { public: false, allow: [new URL(url).host] } });
  return reach.tools.call('expert', { input: 'Advise' });
}

test('a remote agent that takes too long is given up on, also when garbage is collected meanwhile', async () => {
  setFlagsFromString('--expose-gc');
  const collecting = setInterval(runInNewContext('gc'), 400);
  onTestFinished(() => clearInterval(collecting));
  const remote = await served([({ signal }) => untilAborted(signal)]);
  expect(await askRemote(remote.url, { timeoutSeconds: 1 })).toMatchObject({
    error: { code: 'remote_agent_failed', message: 'The remote agent did not answer within 1 s.' },
  });
});

test('a server that is no agent is named as the cause', async () => {
  const { url } = await serve((_, response) => response.writeHead(404).end());
  expect(await askRemote(url)).toMatchObject({
    error: { code: 'remote_agent_failed', message: expect.stringContaining('404') },
  });
});

/** An agent whose task is done by its first poll, once `faults` have each spoilt one. Gives the methods that it got. */
async function faultyAgent(faults) {
  const { url, requests } = await serve((request, response) => {
    const json = (value) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    if (request.method === 'GET') {
      return json({ supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }] });
    }
    const { id, method } = JSON.parse(requests.at(-1).body);
    const answer = (more) => json({ jsonrpc: '2.0', id, ...more });
    if (method === 'SendMessage')
      return answer({ result: { task: { id: 't', status: { state: 'TASK_STATE_WORKING' } } } });
    if (method === 'GetTask' && faults.length > 0) return faults.shift()(response, answer);
    answer({ result: { id: 't', status: { state: 'TASK_STATE_COMPLETED', message: { parts: [{ text: 'Yes.' }] } } } });
  });
  return { url, methods: () => requests.filter(({ body }) => body).map(({ body }) => JSON.parse(body).method) };
}

test('a passing fault while waiting neither fails the call nor cancels the remote task', async () => {
  const statuses = [502, 429].map((status) => (response) => response.writeHead(status).end());
  const { url, methods } = await faultyAgent([(response) => response.destroy(), ...statuses]);
  expect(await askRemote(url)).toMatchObject({ status: 'ok', data: 'Yes.' });
  expect(methods()).not.toContain('CancelTask');
});

test('a task that the remote agent has lost is not waited for', async () => {
  const { url } = await faultyAgent([(_, answer) => answer({ error: { code: -32001, message: 'Task not found' } })]);
  expect(await askRemote(url)).toMatchObject({ error: { message: expect.stringContaining('not found') } });
});
