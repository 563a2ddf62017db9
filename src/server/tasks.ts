import type { Context } from 'hono';
import type { Logger } from 'pino';
import type { Runtime, Task, TaskHandle, TaskRequest } from '../index.js';
import type { Caller } from './auth.js';

/** Who asks, and of which runtime. */
export interface Asking {
  reach: Runtime;
  caller: Caller;
  log?: Logger;
  /** The HTTP request, if there is one. */
  context?: Context;
}

/** Starts a task as the caller. Every protocol comes through here, so none can choose its own user or roles. */
export function submit(
  { reach, caller, context }: Asking,
  request: Omit<TaskRequest, 'user' | 'roles' | 'domains'>,
): Promise<TaskHandle> {
  const traceparent = request.traceparent ?? context?.req.header('traceparent');
  return reach.submit({ ...request, traceparent, user: caller.user, roles: caller.roles, domains: caller.domains });
}

/** A task once it ends or waits for a person. A caller who has left is not waited for any more. */
export function settled({ context }: Asking, handle: TaskHandle): Promise<Task> {
  return handle.wait({ signal: context?.req.raw.signal });
}

/** The handle of a task that the caller may see. Any other is `task_not_found`. */
export async function visibleTask({ reach, caller }: Asking, id: string): Promise<TaskHandle> {
  const handle = reach.task(id);
  await handle.get(caller.actor);
  return handle;
}

/** Whether a task will never run again. */
export function hasEnded({ status }: Task): boolean {
  return status === 'completed' || status === 'failed' || status === 'cancelled';
}
