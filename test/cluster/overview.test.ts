import { expect, test } from 'vitest';
import { latch, scriptedRuntime } from '../support/runtime.js';

test('the nodes are listed with what they are running, and the overview adds their tasks up', async () => {
  const { opened, open } = latch();
  const { reach } = await scriptedRuntime(() => opened, { limits: { runningTasks: 7 } });
  await reach.recover();
  const task = await reach.submit({ input: 'Hello', user: 'lin' });
  await expect.poll(() => reach.activity.workers()).toEqual([{ name: expect.any(String), slots: 7, running: 1 }]);

  open('Done.');
  await task.wait();
  expect(await reach.activity.overview()).toMatchObject({ total: { completed: 1 }, by: { user: [{ name: 'lin' }] } });
});
