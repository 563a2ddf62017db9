import { expect, test } from 'vitest';
import { scriptedRuntime, untilAborted } from '../support/runtime.js';
import { served } from './served.js';

const HOUR = 3_600_000;
const daily = { cron: '0 9 * * *', timezone: 'Asia/Shanghai', input: 'Brief me' };
const tasksOf = async (reach) => (await reach.tasks.list()).items;

test("a schedule made by API runs as its maker, until the maker's key is revoked", async () => {
  const { reach, userOf } = await served(['Done.']);
  const alice = await userOf('alice', { roles: ['support'] });
  const { id } = await alice.post('/v1/schedules', { body: { cron: '* * * * * *', input: 'Tick' } });
  await expect.poll(async () => (await alice.get('/v1/schedules/{id}', { params: { id } })).lastTask).toBeDefined();
  const [submitted] = await reach.task((await reach.schedules.get(id)).lastTask).journal();
  expect(submitted).toMatchObject({ input: 'Tick', user: 'alice', roles: ['support'] });

  await reach.keys.revoke(alice.keyId);
  expect(await reach.schedules.get(id)).toMatchObject({ paused: true, nextAt: undefined });
});

test('the next run is in the time zone, and a change keeps what it leaves out', async () => {
  const { admin } = await served([]);
  const { id, nextAt } = await admin.post('/v1/schedules', { body: { ...daily, overlap: 'allow' } });
  expect(new Date(nextAt).toISOString()).toContain('T01:00:00');
  const change = (body) => admin.patch('/v1/schedules/{id}', { params: { id }, body });
  expect(await change({ paused: true })).not.toHaveProperty('nextAt');
  expect(await change({ input: 'Brief us' })).toMatchObject({ paused: true, overlap: 'allow' });
  expect(await change({ paused: false })).toMatchObject({ nextAt, input: 'Brief us' });
});

test.each([
  [{ cron: 'daily' }, 'such as "0 9 * * 1-5"'],
  [{ cron: '0 0 30 2 *' }, 'never comes due'],
  [{ timezone: 'Asia/Beijing' }, 'Invalid time zone'],
  [{ agent: 'nobody' }, 'no agent'],
])('%j is refused, by API and in the config', async (wrong, told) => {
  const { send } = await served([]);
  const response = await send('post', '/v1/schedules', { body: { ...daily, ...wrong } });
  const { status, error } = await response.json();
  expect([status, error.message]).toEqual([400, expect.stringContaining(told)]);
  await expect(served([], { schedules: { brief: { ...daily, ...wrong } } })).rejects.toThrow('schedules.brief');
});

test('two processes, and one that died before noting it, fire a run once', async () => {
  const options = { schedules: { brief: { ...daily, overlap: 'allow' } } };
  const { reach, folder } = await scriptedRuntime(['Done.'], options);
  const { reach: other } = await scriptedRuntime(['Done.'], { ...options, folder });
  await reach.schedules.configure();
  const { nextAt } = await reach.schedules.get('brief');
  // What a process leaves if it dies between starting the task and moving the schedule on.
  const { id } = await reach.run({ input: 'Brief me', idempotencyKey: `schedule brief ${nextAt}` });

  for (const at of [nextAt, nextAt + 1000, nextAt + 24 * HOUR]) {
    await other.schedules.configure();
    await Promise.all([reach.schedules.fireDue(at), other.schedules.fireDue(at)]);
    if (at === nextAt) expect(await reach.schedules.get('brief')).toMatchObject({ lastTask: id });
  }
  expect(await tasksOf(reach)).toHaveLength(2);
});

test.each([
  ['once', 1, 'started'],
  ['skip', 0, 'missed'],
])('with missed: %s, three missed runs start %i', async (missed, count, outcome) => {
  const { reach } = await scriptedRuntime(['Done.']);
  const { id, nextAt } = await reach.schedules.create({ ...daily, missed });
  await reach.schedules.fireDue(nextAt + 50 * HOUR);
  await reach.schedules.fireDue(nextAt + 51 * HOUR);
  expect(await tasksOf(reach)).toHaveLength(count);
  expect(await reach.schedules.get(id)).toMatchObject({ nextAt: nextAt + 72 * HOUR, lastRun: { outcome } });
});

test.each([
  ['skip', 1],
  ['allow', 2],
])('with overlap: %s, a run that has not ended leaves %i', async (overlap, count) => {
  const { reach } = await scriptedRuntime([({ signal }) => untilAborted(signal)]);
  const { nextAt } = await reach.schedules.create({ ...daily, overlap });
  await reach.schedules.fireDue(nextAt);
  await reach.schedules.fireDue(nextAt + 24 * HOUR);
  expect(await tasksOf(reach)).toHaveLength(count);
});

test('a schedule from the config is changed only there, and goes when it is taken out', async () => {
  const { admin, folder, server } = await served([], { schedules: { brief: daily } });
  await expect(admin.delete('/v1/schedules/{id}', { params: { id: 'brief' } })).rejects.toMatchObject({ status: 409 });
  await server.close();
  expect((await (await served([], { folder })).admin.get('/v1/schedules')).items).toEqual([]);
});
