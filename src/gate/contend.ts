import type { Run } from '../task/run.js';
import type { Cleared, Versions } from './call.js';
import type { Outcome } from './executor.js';
import type { Locks } from './locks.js';
import { isTainted } from './taint.js';
import { ToolFailure } from './tool.js';
import { conflictOf, versionsOf } from './versions.js';

/** How a call ended, and what it left of its resources. */
export interface Acted {
  outcome: Outcome;
  versions?: Versions;
  /** It read something that a tainted task wrote. */
  readTainted?: boolean;
}

type Execute = (call: Cleared) => Promise<Outcome>;

/** Runs a call that names resources, so that no update to them is lost and their taint goes with them. */
export async function contend(run: Run, call: Cleared, locks: Locks, execute: Execute): Promise<Acted> {
  const names = call.assessment.resources ?? [];
  if (call.effect !== 'read') return locks.holding(run, names, () => change(run, call, names, execute));

  // A change during the read leaves the version older than the data, which at worst makes a needless conflict.
  const versions = await versionsOf(run, call);
  const outcome = await execute({ ...call, versions });
  return { outcome, versions, readTainted: await run.execution.store.resources.isTainted(names) };
}

async function change(run: Run, call: Cleared, names: readonly string[], execute: Execute): Promise<Acted> {
  const { resources } = run.execution.store;
  const versions = await versionsOf(run, call);
  const conflict = conflictOf(run, versions);
  if (conflict) return { outcome: conflict };

  // A move or a copy takes the taint of one resource to another.
  if ((await isTainted(run)) || (names.length > 1 && (await resources.isTainted(names)))) await resources.taint(names);
  const outcome = await execute({ ...call, versions });
  if (!call.tool.version && (!(outcome instanceof ToolFailure) || outcome.error.code === 'outcome_unknown')) {
    for (const name of names) await resources.setVersion(name, `${run.task.id}/${run.path}`);
  }
  // The call has had its effect, so it must not fail for want of a version.
  return { outcome, versions: await versionsOf(run, call).catch(() => undefined) };
}
