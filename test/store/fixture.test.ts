import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { Signer } from '#internal/audit/signer.js';
import { unseal } from '#internal/runtime/webhooks/definition.js';
import { needsProgram } from '../support/needs.js';
import { scratchFolder } from '../support/runtime.js';
import { copyFixture, expectGoesOn, expectReplays, expectWhole, FIXTURES, openFixture } from './fixture-checks.js';
import { MOUNT, mountedAt } from './fixture-project.js';

function select(folder, sql) {
  const database = new DatabaseSync(join(folder, 'data', 'reach.db'));
  const rows = database.prepare(sql).all();
  database.close();
  return rows;
}

describe.each(FIXTURES)('the stored fixture %s', (name) => {
  test('opens whole, verifies, replays and goes on', async () => {
    const folder = scratchFolder();
    const expected = copyFixture(name, folder);
    const reach = await openFixture(folder);
    await expectWhole(reach, folder, expected);
    await expectReplays(reach, folder, expected);
    await expectGoesOn(reach, expected);
  });

  test('comes to have the tables of a new store, so no migration that it has had was changed', async () => {
    const [old, fresh] = [scratchFolder(), scratchFolder()];
    copyFixture(name, old);
    async function schemaIn(folder) {
      await (await openFixture(folder)).close();
      const rows = select(folder, 'SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name');
      return rows.map(({ sql }) => sql.replace(/--.*/g, '').replace(/\s+/g, ' '));
    }
    expect(await schemaIn(old)).toEqual(await schemaIn(fresh));
  });

  test('has exported memories that can be imported', async () => {
    const folder = scratchFolder();
    const { held } = copyFixture(name, folder);
    const { memory } = await openFixture(scratchFolder());
    await memory.import({ user: 'ann', content: readFileSync(join(folder, 'memories.jsonl'), 'utf8') });
    expect((await memory.list({ user: 'ann' })).items).toMatchObject(held.memories);
  });

  test("still has its webhook's secret", async () => {
    const folder = scratchFolder();
    const { secrets } = copyFixture(name, folder);
    await (await openFixture(folder)).close();
    const [{ definition }] = select(folder, 'SELECT definition FROM webhooks');
    expect(unseal(definition, new Signer(join(folder, 'data', 'audit.key'))).secret).toBe(secrets.webhook);
  });

  test('can have its file write undone, at the path where it was made', async (context) => {
    const folder = scratchFolder();
    const { ids } = copyFixture(name, folder);
    const program = `
      import { open } from '${new URL('fixture-project.js', import.meta.url)}';
      const reach = await open('${MOUNT}');
      await reach.task('${ids.note}').rollback();
      await reach.close();`;
    const node = [process.execPath, '--input-type=module', '-e', program];
    await promisify(execFile)(needsProgram(context, 'bwrap'), [...mountedAt(folder), ...node]);
    expect(readFileSync(join(folder, 'workspace', 'note.txt'), 'utf8')).toBe('First draft 初稿');
  });
});
