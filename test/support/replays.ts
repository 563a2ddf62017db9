import { expect } from 'vitest';

/** The ids of the tasks that a runtime is given from now on, through whichever way in. */
export function noteSubmissions(reach) {
  const ids = [];
  const submit = reach.submit.bind(reach);
  reach.submit = async (request) => {
    const handle = await submit(request);
    ids.push(handle.id);
    return handle;
  };
  return ids;
}

/** Each of the tasks that is still in the store replays with no difference. */
export async function expectReplays(reach, ids) {
  for (const id of new Set(ids)) {
    const report = await reach
      .task(id)
      .replay()
      .catch((error) => (error.code === 'task_not_found' ? undefined : Promise.reject(error)));
    expect(report?.difference, `the replay of task ${id}`).toBeUndefined();
  }
}
