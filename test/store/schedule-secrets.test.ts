import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { inStore } from '../support/database.js';
import { scriptedRuntime, spyTool } from '../support/runtime.js';

const TOKEN = 'tok-0123456789abcdef';
const IN_TWO_DAYS = Date.now() + 2 * 86_400_000;

async function withSchedule() {
  const seen = [];
  const tools = [spyTool('sync', 'read', (_, { context }) => void seen.push(context))];
  const open = (value, more) => scriptedRuntime([call('sync'), 'ok'], { tools, secrets: { CRM: { value } }, ...more });
  const { reach, folder } = await open(TOKEN);
  const { id } = await reach.schedules.create({ cron: '0 9 * * *', input: `Use ${TOKEN}`, context: { token: TOKEN } });
  await reach.schedules.update(id, { cron: '0 10 * * *' });
  return { reach, folder, id, seen, open };
}

test("a schedule is stored without its secrets, and its tasks' tools still get those of its context", async () => {
  const { reach, folder, id, seen } = await withSchedule();
  expect(JSON.stringify(await inStore(folder, 'SELECT * FROM schedules'))).not.toContain(TOKEN);

  await reach.schedules.fireDue(IN_TWO_DAYS);
  await reach.task((await reach.schedules.get(id)).lastTask).wait();
  expect(seen).toEqual([{ token: TOKEN }]);
});

test('a schedule whose secret has been replaced says so, and starts nothing', async () => {
  const { folder, id, open } = await withSchedule();
  const { reach } = await open('tok-another-value-1234', { folder });
  await reach.schedules.fireDue(IN_TWO_DAYS);
  expect((await reach.schedules.get(id)).lastRun).toMatchObject({ failure: { code: 'secret_missing' } });
  expect((await reach.tasks.list()).items).toEqual([]);
});
