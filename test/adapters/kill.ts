import { expect } from 'vitest';
import { killAt } from '../support/crash.js';
import { effectsIn, openScenario } from '../support/crash-scenario.js';
import { assertStoreReplays } from '../support/replay-tasks.js';
import { scratchFolder } from '../support/runtime.js';

/**
 * Kills a scenario's process just after its tool has run, and resumes the task. It must end as an undisturbed run
 * does. Gives the side effects, and how many model calls each run made.
 */
export async function resumeAfterKill(scenario: URL) {
  const whole = await finish(scenario, scratchFolder());
  const { folder, killed } = await killAt(
    scenario,
    whole.events.find(({ type }) => type === 'tool.finished').seq,
    'late',
  );
  expect(killed).toBe(true);

  const resumed = await finish(scenario, folder);
  expect(resumed.task).toMatchObject({ status: 'completed', output: whole.task.output });
  return { effects: effectsIn(folder), asked: { whole: whole.asked, resumed: resumed.asked } };
}

async function finish(scenario, folder) {
  const { reach, model, request } = await openScenario(scenario.href, folder);
  try {
    const [found] = (await reach.tasks.list()).items;
    const handle = found ? reach.task(found.id) : await reach.submit(request);
    await handle.resume();
    const task = await handle.wait();
    await assertStoreReplays([(work) => work(reach)]);
    return { task, events: await handle.journal(), asked: model.requests.length };
  } finally {
    await reach.close();
  }
}
