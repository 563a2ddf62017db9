import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { openRuntime, scratchFolder } from '../support/runtime.js';

const fileIn = (folder) => join(folder, '.reach', 'reach.db');

function inspect(folder) {
  const database = new DatabaseSync(fileIn(folder), { timeout: 10_000 });
  onTestFinished(() => database.isOpen && database.close());
  return database;
}

test('a store from a newer version is refused by name, untouched', async () => {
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

test('a data folder that cannot be made, or a file that is no store, is named with its fix', async () => {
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
