import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { effectsIn, openScenario, seeThrough } from './crash-scenario.js';
import { assertStoreReplays } from './replay-tasks.js';
import { scratchFolder } from './runtime.js';

const CHILD = fileURLToPath(new URL('crash-child.js', import.meta.url));

/** How long a test that calls `survivesEveryKill` may take on a busy machine. */
export const KILL_TEST_MS = 600_000;

const replies = (events) => events.filter(({ type }) => type === 'model.finished').length;

/** Runs a scenario in a real process, which dies with exactly `stored` events in the journal. Gives its folder. */
export async function killAt(scenario: URL, stored: number, when: 'early' | 'late') {
  const folder = scratchFolder();
  const child = spawn(process.execPath, [CHILD, scenario.href, folder, `${stored}`, when], { stdio: 'inherit' });
  const [code, signal] = await once(child, 'exit');
  return { folder, killed: signal === 'SIGKILL', code };
}

/**
 * Kills a scenario (see crash-scenario.js) at each boundary between its events, and resumes it. Each time, the output
 * and the side effects must be those of an undisturbed run, and no recorded model call may be asked again.
 * Gives the undisturbed run, and how many kills left an outcome unknown.
 */
export async function survivesEveryKill(scenario: URL) {
  const whole = await finish(scenario, scratchFolder());
  expect(whole.task).toMatchObject({ status: 'completed' });

  const kills = whole.events.slice(0, -1).flatMap((event) => {
    const beforeEffect = event.type === 'tool.started' && event.effect !== 'read';
    return (beforeEffect ? ['early', 'late'] : ['late']).map((when) => ({ stored: event.seq, when }));
  });
  let unknownOutcomes = 0;
  const killer = async () => {
    for (let kill = kills.shift(); kill; kill = kills.shift()) {
      const { folder, killed, code } = await killAt(scenario, kill.stored, kill.when);
      // Parallel branches may take an event or two fewer than they did in the undisturbed run.
      if (!killed && code === 0 && kill.stored > whole.events.length - 4) continue;
      const where = `killed ${kill.when} after event ${kill.stored}`;
      expect(killed, where).toBe(true);

      const { task, before, events, asked, effects } = await finish(scenario, folder);
      expect(before, where).toHaveLength(kill.stored);
      expect(task, where).toMatchObject({ status: 'completed', output: whole.task.output });
      expect(effects, where).toEqual(whole.effects);
      expect(asked, where).toBe(replies(whole.events) - replies(before));
      if (events.some(({ outcomeUnknown }) => outcomeUnknown)) unknownOutcomes++;
    }
  };
  await Promise.all([killer(), killer()]);
  return { ...whole, unknownOutcomes };
}

/** Resumes the task in a folder, or starts it if there is none, and sees it to its end. */
async function finish(scenario, folder) {
  const { reach, model, request } = await openScenario(scenario.href, folder);
  try {
    const [found] = (await reach.tasks.list()).items;
    const before = found ? await reach.task(found.id).journal() : [];
    const handle = found ? reach.task(found.id) : await reach.submit(request);
    await handle.resume();
    const task = await seeThrough(reach, handle.id, folder);
    const events = await handle.journal();
    await assertStoreReplays([(work) => work(reach)]);
    return { task, before, events, asked: model.requests.length, effects: effectsIn(folder).sort() };
  } finally {
    await reach.close();
  }
}
