import { setTimeout as pause } from 'node:timers/promises';
import { viewOf } from './a2a/task-view.js';
import type { Service } from './service.js';

/** How often the store is searched for tasks that a dead process left. */
const RECOVERY_MS = 5000;
const TICK_MS = 250;

/** Brings the config's schedules and webhooks into the store, and starts the work that no request asks for. */
export async function startBackground({ reach, log, closing }: Service): Promise<void> {
  await reach.schedules.configure();
  await reach.webhooks.configure();

  const report = (error: unknown): void => {
    if (!closing.aborted) log.error({ err: error }, 'background work failed');
  };
  // It never keeps the process alive.
  async function repeat(pauseMs: number, work: () => Promise<unknown>): Promise<void> {
    while (!closing.aborted) {
      await work().catch(report);
      await pause(pauseMs, undefined, { ref: false });
    }
  }
  const pushBody = async (id: string): Promise<object> => ({ task: (await viewOf(reach.task(id), 0)).view });

  void repeat(RECOVERY_MS, async () => {
    for (const taskId of await reach.recover()) log.info({ taskId }, 'task.resumed');
  });
  void repeat(TICK_MS, () => reach.schedules.fireDue());
  // The next round does not wait for a slow receiver.
  void repeat(TICK_MS, async () => void reach.webhooks.deliverDue(pushBody).catch(report));
}
