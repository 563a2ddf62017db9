import { ReachError } from '../../base/error.js';
import { TASKS } from './001-tasks.js';
import { MEMORY, MEMORY_IN_SQLITE } from './002-memory.js';
import { POLICY } from './003-policy.js';
import { SERVING } from './004-serving.js';

/**
 * A store's version is the number of these that it has had. Once released, a migration never changes.
 * PostgreSQL gets `shared` in translation, and has its own additions in `postgres/schema.ts`.
 */
export const MIGRATIONS: readonly { shared: string; sqlite?: string }[] = [
  { shared: TASKS },
  { shared: MEMORY, sqlite: MEMORY_IN_SQLITE },
  { shared: POLICY },
  { shared: SERVING },
];

/** Throws if a later Agent-Reach has written the store that is named. */
export function checkVersion(version: number, store: string): void {
  if (version <= MIGRATIONS.length) return;
  throw new ReachError({
    code: 'store_too_new',
    message: `${store} is version ${version}, and this Agent-Reach reads up to version ${MIGRATIONS.length}.`,
    hint: 'Upgrade Agent-Reach, or use another store. This one has not been changed.',
  });
}
