import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime, type Runtime, type RuntimeOptions } from '../index.js';

/** The options that say where real data is, or that act with no task asking. */
const REAL = [
  'database',
  'worker',
  'workspaces',
  'project',
  'memoryStore',
  'audit',
  'telemetry',
  'schedules',
  'webhooks',
];

/** Lends a runtime whose store and workspace are new, and are removed afterwards. */
export async function withScratchRuntime<T>(
  options: RuntimeOptions,
  work: (reach: Runtime, workspace: string) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'reach-eval-'));
  const workspace = join(folder, 'workspace');
  const kept = Object.fromEntries(Object.entries(options).filter(([key]) => !REAL.includes(key))) as RuntimeOptions;
  try {
    const reach = await createRuntime({ ...kept, data: join(folder, 'data'), workspace });
    return await work(reach, workspace).finally(() => reach.close());
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
