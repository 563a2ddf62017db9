import type { StoredEvent } from '../journal/events.js';
import type { Run } from '../task/run.js';
import type { Call, Versions } from './call.js';
import { type ToolFailure, toolFailure } from './tool.js';
import { brokenTool } from './validate.js';

/** The version of each of a call's resources now: its tool's word, or else the gate's own. */
export async function versionsOf(run: Run, { tool, caller, assessment }: Call): Promise<Versions> {
  const { resources } = run.execution.store;
  const versions = (assessment.resources ?? []).map(async (name) => {
    try {
      return [name, await (tool.version ? tool.version(name, caller) : resources.version(name))];
    } catch (error) {
      throw brokenTool(error);
    }
  });
  return Object.fromEntries(await Promise.all(versions));
}

/** The refusal of a change to something that is no longer as the agent read it, or as a person approved it. */
export function conflictOf(run: Run, now: Versions): ToolFailure | undefined {
  const stale = Object.keys(now).find((name) => expected(run, name).some((version) => version !== now[name]));
  if (stale === undefined) return undefined;
  return toolFailure('retryable', {
    code: 'conflict',
    message: `${stale} has changed since it was read or approved, so this call did not run.`,
    hint: 'Read it again, and redo your change on what is there now.',
  });
}

/** An agent that never read a resource loses no one's update by replacing it, and so expects nothing of it. */
function expected(run: Run, name: string): (string | undefined)[] {
  const scope = scopeOf(run.path);
  const touches = (event: StoredEvent): boolean =>
    'versions' in event && event.versions?.[name] !== undefined && scopeOf(event.path) === scope;
  const own = run.events.filter(touches);
  const last = own.findLast((event) => event.type === 'tool.finished');
  const hasRead = own.some((event) => event.type === 'tool.started' && event.effect === 'read');

  const approval = run.recorded('approval.requested');
  const approved = approval && last && last.seq > approval.seq ? last : approval;
  return [hasRead ? last : undefined, approved].flatMap((event) => (event?.versions ? [event.versions[name]] : []));
}

/** The branch of the agent that makes a call. What a sibling has read, this one has not. */
function scopeOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('turn/'), 0));
}
