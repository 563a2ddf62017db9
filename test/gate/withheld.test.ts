import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { lastTold, scriptedRuntime, spyTool } from '../support/runtime.js';

const VALUE = 'sk-9f8e7d6c5b4a$&/3';
const secrets = { TOKEN: VALUE, OTHER: 'another-secret' };

function storedIn(folder) {
  const data = join(folder, '.reach');
  const names = readdirSync(data).filter((name) => name.startsWith('reach.db'));
  return names.map((name) => readFileSync(join(data, name), 'latin1')).join('');
}

/** Leaves a task with `context` waiting, and gives what its tool gets once another runtime approves it. */
async function resumed(context, later = secrets) {
  const seen = [];
  const send = spyTool('send', 'external', (_, given) => void seen.push(given.context));
  const script = [call('send'), 'Sent.'];
  const { reach: first, folder } = await scriptedRuntime(script, { tools: [send], secrets });
  const { id, pending } = await first.run({ input: 'Go', context });
  await first.close();

  const { reach, model } = await scriptedRuntime(script, { tools: [send], secrets: later, folder });
  await (await reach.approvals.approve(pending[0].id)).wait();
  return { seen, model, folder, task: reach.task(id) };
}

test("a secret in a request's context reaches tools after a resume, and no store, trace or export", async () => {
  const context = { auth: `Bearer ${VALUE}`, [VALUE]: [encodeURIComponent(VALUE)] };
  const { seen, folder, task } = await resumed(context);
  expect(seen).toEqual([context]);
  const shown = JSON.stringify([await task.trace(), await task.export()]);
  expect(shown).toContain('Bearer [secret:TOKEN:');
  expect(shown + storedIn(folder)).not.toContain('9f8e7d6c5b4a');
});

test('a secret that comes as a number is not stored, and tools get the number', async () => {
  const look = spyTool('look', 'read', (args, { context }) => void seen.push(context ?? args));
  const seen = [];
  const options = { tools: [look], secrets: { PIN: '80417263' } };
  const { reach, folder } = await scriptedRuntime([call('look'), 'Done.'], options);
  const given = { pin: 80417263, within: [-980417263.5], text: '80417263', other: 7 };
  await reach.run({ input: 'Go', context: given });
  await reach.tools.call('look', given);
  await reach.close();
  expect(seen).toEqual([given, given]);
  expect(storedIn(folder).includes('80417263')).toBe(false);
});

test('one that has been replaced meanwhile stops the call, and the new value is not given', async () => {
  const { seen, model } = await resumed({ auth: VALUE }, { TOKEN: 'sk-another-value' });
  expect(seen).toEqual([]);
  expect(lastTold(model)).toContain('secret_missing');
});

test('writing a stand-in does not get its secret, even for someone who knows another', async () => {
  const { task } = await resumed({ auth: VALUE });
  const [{ context }] = await Array.fromAsync(task.events());
  const other = { ...context, known: secrets.OTHER };
  expect((await resumed(other)).seen).toEqual([other]);
});

test("a key in a direct call's arguments is checked and used as given, and not stored", async () => {
  const input = z.object({ key: z.string().startsWith('sk-'), url: z.url() });
  const look = spyTool('look', 'read', undefined, { input });
  const providers = { gateway: { baseUrl: 'http://gateway.invalid/v1', apiKey: VALUE } };
  const { reach, folder } = await scriptedRuntime([], { tools: [look], providers });
  const args = { key: VALUE, url: `https://api.invalid/?key=${encodeURIComponent(VALUE)}` };
  expect(await reach.tools.call('look', args)).toMatchObject({ status: 'ok' });
  expect(await reach.tools.call('look', { key: VALUE })).toMatchObject({ error: { code: 'invalid_arguments' } });
  await reach.close();
  expect(look.calls).toEqual([args]);
  expect(storedIn(folder)).not.toContain('9f8e7d6c5b4a');
});

test('a file that held a secret is put back exactly, and its copy is in no export', async () => {
  const script = [call('write_file', { path: 'a.txt', content: 'new' }), 'Done.'];
  const { reach, folder } = await scriptedRuntime(script, { tools: ['write_file'], secrets });
  const file = join(folder, 'workspace/a.txt');
  mkdirSync(join(folder, 'workspace'), { recursive: true });
  writeFileSync(file, VALUE);
  const task = reach.task((await reach.run({ input: 'Go' })).id);
  await task.rollback();
  const { items } = await reach.tasks.list();
  expect(items).toHaveLength(2);
  for (const { id } of items) expect(JSON.stringify(await reach.task(id).export())).not.toContain(btoa(VALUE));
  expect(readFileSync(file, 'utf8')).toBe(VALUE);
});

test('a secret of digits does not spoil a result that has them in a number', async () => {
  const look = spyTool('look', 'read', () => ({ id: 91234567, n: 1 }));
  const { reach } = await scriptedRuntime([], { tools: [look], secrets: { PIN: '123456' } });
  expect(await reach.tools.call('look')).toMatchObject({ data: { id: '9[secret:PIN]7', n: 1 } });
});

test('a context or arguments that are nested too deep are refused', async () => {
  const { reach } = await scriptedRuntime([], { secrets });
  const deep = JSON.parse(`${'['.repeat(100_000)}${']'.repeat(100_000)}`);
  const refusal = { code: 'invalid_request', message: expect.stringContaining('64 levels') };
  await expect(reach.run({ input: 'Go', context: deep })).rejects.toMatchObject(refusal);
  await expect(reach.tools.call('read_file', deep)).rejects.toMatchObject(refusal);
});
