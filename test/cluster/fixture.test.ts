import { expect, test } from 'vitest';
import { cliProject } from '../cli/project.js';
import {
  copyFixture,
  expectGoesOn,
  expectReplays,
  expectWhole,
  FIXTURES,
  openFixture,
} from '../store/fixture-checks.js';
import { databaseFor } from '../support/database.js';

test.each(FIXTURES)('the stored fixture %s moves to PostgreSQL whole, and goes on there', async (name) => {
  const cli = await cliProject();
  const expected = copyFixture(name, cli.folder);
  const database = await databaseFor(cli.folder);
  cli.write('reach.yaml', JSON.stringify({ data: 'data', database }));
  expect(await cli.json('migrate')).toMatchObject({ status: 0, json: { audit: { ok: true } } });

  const reach = await openFixture(cli.folder, { database });
  await expectWhole(reach, cli.folder, expected);
  await expectReplays(reach, cli.folder, expected);
  await expectGoesOn(reach, expected);
});
