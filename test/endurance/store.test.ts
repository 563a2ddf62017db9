import { execFile } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { createRuntime } from 'agent-reach';
import { scriptedModel } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { needsProgram } from '../support/needs.js';
import { scratchFolder } from '../support/runtime.js';

const open = (data) => createRuntime({ data, model: scriptedModel(['Done.']), agents: { helper: {} } });

test('a full disk is named as the cause, and all that was acknowledged is there once it has room', async (context) => {
  const disk = scratchFolder();
  const smallDisk = ['--dev-bind', '/', '/', '--size', '4000000', '--tmpfs', disk];
  const program = [process.execPath, fileURLToPath(new URL('full-disk.js', import.meta.url)), disk];

  const { stdout } = await promisify(execFile)(needsProgram(context, 'bwrap'), [...smallDisk, ...program]);

  expect(JSON.parse(stdout)).toEqual({
    create: 'store_full',
    wait: 'store_full',
    submit: 'store_full',
    remember: 'store_full',
    doctor: 'fail',
    close: 'ok',
    tasks: ['During completed', 'Before completed'],
    memories: ['喜欢绿茶'],
    verified: true,
  });
});

test.each([
  ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['overwritten after its first pages', (bytes) => bytes.fill(7, 8192)],
  ['cut to nothing', (bytes) => bytes.subarray(0, 0)],
  ['cut to one byte', (bytes) => bytes.subarray(0, 1)],
])('a store that was %s is reported as damaged, and left as it is', async (_, damage) => {
  const data = scratchFolder();
  const file = join(data, 'reach.db');
  const writer = await open(data);
  await writer.run({ input: 'Hello' });
  await writer.close();
  const damaged = damage(readFileSync(file));
  writeFileSync(file, damaged);

  const listing = open(data).then((reach) => reach.tasks.list().finally(() => reach.close()));

  await expect(listing).rejects.toMatchObject({ code: 'store_damaged', hint: expect.stringContaining('backup') });
  expect(readFileSync(file).equals(damaged)).toBe(true);
});

test('an empty file is a new store only in a folder that never had one, even if that one ran no task', async () => {
  const data = scratchFolder();
  writeFileSync(join(data, 'reach.db'), '');
  await (await open(data)).close();

  writeFileSync(join(data, 'reach.db'), '');
  await expect(open(data)).rejects.toMatchObject({ code: 'store_damaged', message: expect.stringMatching(/0 bytes/) });
});

test('no new store is made beside a key that has signed the tasks of another', async () => {
  const data = scratchFolder();
  const reach = await open(data);
  await reach.run({ input: 'Hello' });
  await reach.close();
  rmSync(join(data, 'reach.db'));

  await expect(open(data)).rejects.toMatchObject({ code: 'store_damaged', hint: expect.stringContaining('database') });
  expect(existsSync(join(data, 'reach.db'))).toBe(false);
});

test('reading from a runtime that is closed says so', async () => {
  const reach = await open(scratchFolder());
  await reach.close();
  await expect(reach.approvals.list()).rejects.toMatchObject({ code: 'runtime_closed' });
});
