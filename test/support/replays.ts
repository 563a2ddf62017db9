import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from 'agent-reach';
import { onTestFinished, vi } from 'vitest';
import { assertStoreReplays, idsIn, reopened, tally } from './replay-tasks.js';

/** The programs that have used each store in the running test, the latest first. */
const stores = new Map();

/**
 * When the test ends, every task in a store must replay under one of the programs named for it here. A test that
 * changes a program under way, or damages the store, says `replays: false`.
 */
export function replayAtEnd(store: string, program, { replays = true } = {}) {
  const { programs = [], exempt = false } = stores.get(store) ?? {};
  stores.set(store, { programs: [program, ...programs], exempt: exempt || !replays });
  // Hooks run last first, so the first of these to run still finds every runtime open.
  onTestFinished(async () => {
    const known = stores.get(store);
    stores.delete(store);
    if (!known?.exempt) return known && assertStoreReplays(known.programs);
    // A store that was damaged cannot be counted.
    if (process.env.REACH_TEST_TALLY) await program(countExempt).catch(() => {});
  });
}

/** The same for the tasks that `reach` commands run on a folder's embedded store, with the config as the test leaves it. */
export function replayProjectAtEnd(folder: string, { env = {}, replays = true } = {}) {
  const [data, configFile] = [join(folder, '.reach'), join(folder, 'reach.yaml')];
  const options = async () => ({
    configFile,
    project: folder,
    ...(existsSync(configFile) && (await loadConfig(configFile))),
    database: undefined,
  });
  async function program(work) {
    if (!existsSync(join(data, 'reach.db'))) return;
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    await reopened(options)(work).finally(() => vi.unstubAllEnvs());
  }
  replayAtEnd(data, program, { replays });
}

async function countExempt(reach) {
  tally('exempt', (await idsIn(reach)).length);
}
