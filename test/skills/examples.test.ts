import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { loadConfig } from 'agent-reach';
import { call, scriptedModel } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { serve } from '../network/serve.js';
import { needsProgram } from '../support/needs.js';
import { lastTold, openRuntime, scratchFolder } from '../support/runtime.js';

async function runApproving(reach, input) {
  let task = await reach.run({ input });
  const asked = [];
  while (task.status === 'waiting') {
    asked.push(task.pending[0].tool);
    await reach.approvals.approve(task.pending[0].id);
    task = await reach.task(task.id).wait();
  }
  return { ...task, asked };
}

test('the example skills sum up a file, tell the weather and make a picture', async (context) => {
  for (const name of ['bwrap', 'python3']) needsProgram(context, name);
  const answers = {
    '/v1/search': { results: [{ latitude: 30.29, longitude: 120.16 }] },
    '/v1/forecast': { current: { temperature_2m: 11.5 } },
    '/v1/images/generations': { data: [{ b64_json: Buffer.from('picture').toString('base64') }] },
  };
  const { url, host, requests } = await serve((request, response) =>
    response.end(JSON.stringify(answers[request.url.split('?')[0]])),
  );
  const folder = scratchFolder();
  cpSync('examples/skills', folder, { recursive: true });
  for (const file of ['weather', 'image'].map((name) => join(folder, 'skills', name, 'reach.skill.yaml'))) {
    writeFileSync(
      file,
      readFileSync(file, 'utf8')
        .replace(/https:\/\/[\w.-]+/g, url)
        .replace('api.openai.com', `"${host}"`),
    );
  }
  const model = scriptedModel([
    call('write_file', { path: 'sales.csv', content: 'amount\n1.5\n2.5\n' }),
    call('csv-stats__summarise', { path: 'sales.csv', column: 'amount' }),
    call('weather__find_place', { name: '杭州', language: 'zh' }),
    call('weather__current', { latitude: 30.29, longitude: 120.16 }),
    call('image__generate', { prompt: 'West Lake' }),
    'Done.',
  ]);
  const network = { public: false, allow: [host], trusted: [host] };
  const config = await loadConfig(join(folder, 'reach.yaml'));
  const reach = await openRuntime({ ...config, model, network, secrets: { IMAGE_API_KEY: 'key-123456' } }, folder);
  expect(await reach.skills.list()).toMatchObject(Array(3).fill({ status: 'ready', warnings: [] }));

  expect(await runApproving(reach, 'Go')).toMatchObject({ status: 'completed', asked: ['image__generate'] });
  const told = model.requests[5].messages.map(({ text }) => text).join('\n');
  expect(told).toMatch(/"sum":4.*"temperature_2m":11.5/s);
  expect(readFileSync(join(folder, 'workspace', /images\/\w+\.png/.exec(told)[0]), 'utf8')).toBe('picture');
  expect(requests.at(-1).headers.authorization).toBe('Bearer key-123456');
});

test('the browser agent fills in a form in Chromium', { timeout: 120_000 }, async (context) => {
  const chromium = needsProgram(context, 'chromium');
  const { url } = await serve((_, response) =>
    response.setHeader('content-type', 'text/html').end(readFileSync('examples/browser/index.html')),
  );
  const config = await loadConfig('examples/browser/reach.yaml');
  const { playwright } = config.mcpServers;
  // The installed package in place of a download, and a proxy that keeps all of the browser's traffic on this machine.
  playwright.command = resolve('node_modules/.bin/playwright-mcp');
  playwright.args = [...playwright.args.slice(1, -1), chromium, '--no-sandbox', '--proxy-server', url];
  playwright.cwd = scratchFolder();

  const on = (role, messages) => new RegExp(`${role}.*?\\[ref=(\\w+)`).exec(messages[4].text)[1];
  const model = scriptedModel([
    call('playwright__browser_navigate', { url }),
    call('playwright__browser_snapshot'),
    ({ messages }) => call('playwright__browser_type', { target: on('textbox', messages), text: 'A-1042' }),
    ({ messages }) => call('playwright__browser_click', { target: on('button', messages) }),
    call('playwright__browser_snapshot'),
    'Done.',
  ]);
  const reach = await openRuntime({ ...config, model });
  const { asked } = await runApproving(reach, `Where is order A-1042? See ${url}`);
  expect(lastTold(model)).toContain('It has reached Hangzhou.');
  expect(asked).toEqual(['playwright__browser_type', 'playwright__browser_click']);
});
