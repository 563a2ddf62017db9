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
