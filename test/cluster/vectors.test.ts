import { expect, test } from 'vitest';
import { inStore } from '../support/database.js';
import { openRuntime, scratchFolder } from '../support/runtime.js';

/** A text that is a number lies that far round a circle. */
const embedder = {
  id: 'circle',
  embed: async (texts) => texts.map((text) => [Math.cos(Number(text)), Math.sin(Number(text))]),
};

test("the vector index finds a user's own nearest, also where another's memories crowd them out", async () => {
  const folder = scratchFolder();
  const reach = await openRuntime({ embedder }, folder);
  const nearest = async (user, query) => (await reach.memory.search({ user, query, limit: 1 }))[0].text;
  for (const user of ['ann', 'bob']) {
    await reach.memory.add({ user, text: user === 'ann' ? '1.5' : '0.5' });
    await nearest(user, '1');
  }
  const [{ indexdef }] = await inStore(
    folder,
    "SELECT indexdef FROM pg_indexes WHERE indexname = 'memories_by_vector_2'",
  );
  await inStore(folder, 'DROP INDEX memories_by_vector_2');
  // Ann's lie from 1.6 to 2.7, and Bob's from 0.6 to 1.4.
  await inStore(
    folder,
    `INSERT INTO memories (scope, id, kind, position, at, source, tainted, embedder, terms, text, vector)
     SELECT scope, n, kind, 1, at, source, 0, embedder, '', convert_to(angle::text, 'UTF8'), ARRAY[cos(angle), sin(angle)]::halfvec
     FROM memories, generate_series(1, CASE text WHEN '1.5' THEN 10500 ELSE 2000 END) AS n,
       LATERAL (SELECT CASE text WHEN '1.5' THEN 1.6 + n / 1e4 ELSE 0.6 + n / 2500.0 END AS angle) AS placed`,
  );
  await inStore(
    folder,
    `${indexdef} ; ANALYZE memories`.replace(' WHERE', ' WITH (m = 8, ef_construction = 16) WHERE'),
  );

  // The index is approximate and built at random, so it may miss the very nearest. It must still find the near end.
  for (const [user, query, end] of [
    ['ann', '1.49', 1.5],
    ['ann', '0.99', 1.5],
    ['bob', '0.49', 0.5],
  ]) {
    const beyond = Number(await nearest(user, query)) - end;
    expect(beyond).toBeGreaterThanOrEqual(0);
    expect(beyond).toBeLessThan(0.5);
  }
  await reach.close();
  const scans = "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = 'memories_by_vector_2'";
  await expect.poll(async () => Number((await inStore(folder, scans))[0].idx_scan)).toBeGreaterThan(0);
});
