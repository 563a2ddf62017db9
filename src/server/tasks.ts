import type { Logger } from 'pino';
import type { Runtime, TaskHandle, TaskRequest } from '../index.js';
import type { Caller } from './auth.js';

/** Who asks, and of which runtime. */
export interface Asking {
  reach: Runtime;
  caller: Caller;
  log?: Logger;
}

/** Starts a task as the caller. Every protocol comes through here, so none can choose its own user or roles. */
export function submit(
  { reach, caller }: Asking,
  request: Omit<TaskRequest, 'user' | 'roles' | 'domains'>,
): Promise<TaskHandle> {
  return reach.submit({ ...request, user: caller.user, roles: caller.roles, domains: caller.domains });
}

/** The handle of a task that the caller may see. Any other is `task_not_found`. */
export async function visibleTask({ reach, caller }: Asking, id: string): Promise<TaskHandle> {
  const handle = reach.task(id);
  await handle.get(caller.actor);
  return handle;
}
