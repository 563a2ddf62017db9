import { type ListTasksRequest, ListTasksResponse, TaskState, taskStateToJSON } from '@a2a-js/sdk';
import { z } from 'zod';
import type { TaskStatus } from '../../index.js';
import { checked } from '../input.js';
import type { Asking } from '../tasks.js';
import { STATES, viewOf } from './task-view.js';

const listing = z.object({
  pageSize: z.number().int().min(1).max(100).default(50),
  pageToken: z.string().regex(/^(\d{1,15}-\d{1,15})?$/, 'Expected the nextPageToken of an earlier page'),
  status: z.number().min(0, 'Expected a task state'),
  statusTimestampAfter: z.iso.datetime({ offset: true }).optional(),
});

/** The caller's tasks, most recently changed first. */
export async function listTasks({ reach, caller }: Asking, request: ListTasksRequest): Promise<ListTasksResponse> {
  const { pageSize, pageToken, statusTimestampAfter } = checked(listing, request, 'the params');
  const state = taskStateToJSON(request.status);
  const status = Object.keys(STATES).find((each) => STATES[each as TaskStatus] === state) as TaskStatus | undefined;
  // A2A has states that no task here is ever in.
  if (!status && request.status !== TaskState.TASK_STATE_UNSPECIFIED) return ListTasksResponse.fromJSON({ pageSize });

  const thread = request.contextId || undefined;
  const { items, next, total } = await reach.activity.recent({
    user: await reach.threads.ownerOf(thread, caller.actor),
    thread,
    status,
    since: statusTimestampAfter === undefined ? undefined : Date.parse(statusTimestampAfter),
    after: pageToken || undefined,
    limit: pageSize,
  });
  const views = await Promise.all(items.map((id) => viewOf(reach.task(id), request.historyLength)));
  const tasks = views.map(({ view }) => (request.includeArtifacts ? view : { ...view, artifacts: [] }));
  return ListTasksResponse.fromJSON({ tasks, nextPageToken: next ?? '', pageSize, totalSize: total });
}
