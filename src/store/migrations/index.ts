import { TASKS } from './001-tasks.js';
import { MEMORY } from './002-memory.js';
import { POLICY } from './003-policy.js';
import { SERVING } from './004-serving.js';

/** A store's version is the number of these that it has had. Once released, a migration never changes. */
export const MIGRATIONS: readonly string[] = [TASKS, MEMORY, POLICY, SERVING];
