import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../network/serve.js';
import { embeddedOnly } from '../support/database.js';
import { openRuntime, scratchFolder, scriptedRuntime } from '../support/runtime.js';

const fileIn = (folder) => join(folder, '.reach', 'reach.db');

function inspect(folder) {
  const database = new DatabaseSync(fileIn(folder), { timeout: 10_000 });
  onTestFinished(() => database.isOpen && database.close());
  return database;
}

test('a store from a newer version is refused by name, untouched', embeddedOnly, async () => {
  const folder = scratchFolder();
  await (await openRuntime({}, folder)).close();
  const database = inspect(folder);
  database.exec('PRAGMA user_version = 999');
  database.close();
  const before = readFileSync(fileIn(folder));

  await expect(openRuntime({}, folder)).rejects.toMatchObject({
    code: 'store_too_new',
    message: expect.stringContaining(`${fileIn(folder)} is version 999`),
  });
  expect(readFileSync(fileIn(folder)).equals(before)).toBe(true);
});

test('a data folder that cannot be made, or a file that is no store, is named with its fix', embeddedOnly, async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'file'), '');
  await expect(openRuntime({ data: join(folder, 'file', 'data') })).rejects.toMatchObject({
    code: 'store_unwritable',
    hint: expect.stringContaining('`data`'),
  });

  await (await openRuntime({}, folder)).close();
  writeFileSync(fileIn(folder), 'not a database '.repeat(100));
  await expect(openRuntime({}, folder)).rejects.toMatchObject({ code: 'store_damaged' });
});

test('without its key, a webhook says why it is not sent', embeddedOnly, async () => {
  const folder = scratchFolder();
  const receiver = await serve((_, response) => response.end());
  const first = await openRuntime({}, folder);
  const { id } = await first.webhooks.create({ url: receiver.url });
  await first.close();
  rmSync(join(folder, '.reach', 'audit.key'));

  const { reach } = await scriptedRuntime(['Done.'], { folder });
  await reach.run({ input: 'Work' });
  await reach.webhooks.deliverDue();
  expect(await reach.webhooks.undelivered(id)).toMatchObject([{ error: expect.stringContaining('audit key') }]);
});
