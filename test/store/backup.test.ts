import { cpSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EvalRuns } from 'agent-reach/evals';
import { expect, test } from 'vitest';
import { embeddedOnly } from '../support/database.js';
import { scratchFolder, scriptedRuntime } from '../support/runtime.js';

const EVALS = new URL('./fixtures/v1/data/evals', import.meta.url);

test('a backup holds eval runs and logins', embeddedOnly, async () => {
  const { reach, folder } = await scriptedRuntime([]);
  const data = join(folder, '.reach');
  cpSync(EVALS, join(data, 'evals'), { recursive: true });
  mkdirSync(join(data, 'logins'));
  writeFileSync(join(data, 'logins', 'server.json'), '{"tokens":{}}', { mode: 0o600 });
  const backup = scratchFolder();
  await reach.backup(backup);

  const runs = await new EvalRuns({ data: backup }).list();
  expect(runs.items).toHaveLength(1);
  expect(runs).toEqual(await new EvalRuns({ data }).list());
  expect(statSync(join(backup, 'logins', 'server.json')).mode & 0o777).toBe(0o600);
  await expect(reach.backup(join(data, 'evals', 'copy'))).rejects.toMatchObject({ code: 'invalid_request' });
});

test('a backup is not stopped by files that come and go meanwhile', embeddedOnly, async () => {
  const { reach, folder } = await scriptedRuntime([]);
  await reach.tools.call('write_file', { path: 'notes/kept.txt', content: 'Kept' });
  const draft = (number) => join(folder, 'workspace', 'notes', `draft-${number}`);
  let number = 0;
  writeFileSync(draft(number), '');
  const rename = () => {
    renameSync(draft(number), draft(++number));
    next = setImmediate(rename);
  };
  let next = setImmediate(rename);

  const backup = scratchFolder();
  await reach.backup(backup).finally(() => clearImmediate(next));
  expect(readFileSync(join(backup, 'workspace', 'notes', 'kept.txt'), 'utf8')).toBe('Kept');
});
