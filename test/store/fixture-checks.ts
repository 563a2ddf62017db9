import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { open, REPORT, readBack } from './fixture-project.js';

const FOLDER = fileURLToPath(new URL('fixtures', import.meta.url));

/** The name of each stored fixture. */
export const FIXTURES = readdirSync(FOLDER);

/** Copies a fixture into a folder, and gives what its writer noted of it. */
export function copyFixture(name, folder) {
  cpSync(join(FOLDER, name), folder, { recursive: true });
  return JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'));
}

/** A runtime on a copy, which is closed when the test ends. */
export async function openFixture(folder, options = {}) {
  const reach = await open(folder, options);
  onTestFinished(() => reach.close());
  return reach;
}

/** Everything reads as it did when it was written. A later version may add fields. */
export async function expectWhole(reach, folder, { ids, secrets, held }) {
  expect(await readBack(reach, folder)).toMatchObject(held);
  expect(await reach.audit.verify({ head: held.head })).toMatchObject({ ok: true, erased: 1, unsigned: [] });
  expect(await reach.keys.verify(secrets.key)).toMatchObject({ user: 'ann', roles: ['finance'] });

  const { id } = (await reach.artifacts.list(ids.report)).find(({ kind }) => kind === 'text');
  expect((await reach.artifacts.get(ids.report, id)).content).toBe(REPORT);

  // The first two share no word with what they find, and the others no topic.
  const found = { pet: 'kitten', drink: '咖啡', Tom: 'kitten', 早上: '咖啡' };
  for (const [query, word] of Object.entries(found)) {
    const [best] = await reach.memory.search({ user: 'ann', query });
    expect(best.text, query).toContain(word);
  }
  for (const query of ['holiday', '二十五']) {
    expect(await reach.knowledge.search({ query })).toMatchObject([{ text: expect.stringContaining('25 days') }]);
  }
}

/** Every recorded step is taken again. The runtime's own wording may have changed, and nothing else. */
export async function expectReplays(reach, folder, { steps }) {
  const exported = JSON.parse(readFileSync(join(folder, 'task.json'), 'utf8'));
  const reports = [[exported.id, await reach.replay(exported)]];
  for (const id of Object.keys(steps)) reports.push([id, await reach.task(id).replay()]);
  for (const [id, report] of reports) {
    expect(report.steps, id).toBe(steps[id]);
    expect([undefined, 'prompt', 'message', 'request'], id).toContain(report.difference?.kind);
  }
}

/** The unfinished tasks end, the thread goes on, and the audit holds over the old and the new. */
export async function expectGoesOn(reach, { ids, held }) {
  const outputOf = async (id) => (await reach.task(id).wait()).output;
  await reach.recover();
  await reach.approvals.approve(held.approvals[0].id);
  await reach.task(ids.question).answer('四个人');
  expect(await outputOf(ids.interrupted)).toBe('Done at last.');
  expect(await outputOf(ids.approval)).toContain('sent to 小林');
  expect(await outputOf(ids.question)).toContain('四个人');

  const request = { agent: 'clerk', user: 'ann' };
  const again = await reach.run({ ...request, thread: 'chat', input: 'Who am I?' });
  expect(again.output).toBe('You said: My name is Ann');
  const repeat = await reach.run({ ...request, input: 'Read the report', idempotencyKey: 'report-1' });
  expect(repeat.id).toBe(ids.report);
  expect(await reach.audit.verify({ head: held.head })).toMatchObject({ ok: true, tasks: held.tasks.length + 1 });
}
