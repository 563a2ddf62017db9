import { appendFileSync } from 'node:fs';
import { createRuntime } from 'agent-reach';

/** A config or store that a test has left so that nothing opens it. */
const BROKEN = /^(invalid_config|store_(damaged|too_new|not_migrated|unavailable))$/;

/** With REACH_TEST_TALLY set to a file, adds a line to it: tasks `replayed` or `exempt`, or stores `unopened`. */
export function tally(outcome, count) {
  const file = process.env.REACH_TEST_TALLY;
  if (file && count > 0) appendFileSync(file, `${outcome} ${count}\n`);
}

/** Every task in a runtime's store, whichever process or way in it came from. */
export async function idsIn(reach) {
  const ids = [];
  let after;
  do {
    const { items, next } = await reach.tasks.list({ limit: 1000, after });
    ids.push(...items.map(({ id }) => id));
    after = next;
  } while (after);
  return ids;
}

/** A program, as `assertStoreReplays` takes it, whose runtime is opened just for that and takes up no task. */
export function reopened(options) {
  const open = async () => createRuntime({ ...(await options()), origin: 'cli' });
  return async (work) => {
    const reach = await open().catch((error) => (BROKEN.test(error.code) ? undefined : Promise.reject(error)));
    if (reach) await work(reach).finally(() => reach.close());
    else tally('unopened', 1);
  };
}

/**
 * Throws unless each task in a store replays with no difference under one of the programs that have used the store.
 * A program is a function that lends its runtime to some work.
 */
export async function assertStoreReplays(programs) {
  let differences;
  for (const lend of programs) {
    await lend(async (reach) => {
      differences ??= new Map((await idsIn(reach)).map((id) => [id, []]));
      for (const [id, found] of differences) {
        const report = await reach
          .task(id)
          .replay()
          .catch((error) => error);
        const isDamaged = report.code === 'store_damaged';
        if (report.same || isDamaged) {
          differences.delete(id);
          tally(isDamaged ? 'exempt' : 'replayed', 1);
        } else found.push(report.difference ?? String(report));
      }
    });
    if (differences?.size === 0) return;
  }
  if (!differences) return;
  throw new Error(
    `${differences.size} tasks do not replay. The first: ${JSON.stringify([...differences][0], null, 2)}`,
  );
}
