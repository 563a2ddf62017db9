import { ReachError } from '../../base/error.js';
import { agentConfig } from '../../config/agent.js';
import { type Rollback, rollBack } from '../../gate/rollback.js';
import { isFinal, type Submission } from '../../journal/task.js';
import type { TaskRow } from '../../store/tasks.js';
import type { Program } from '../../task/execution.js';
import { waitForTask } from '../../task/watch.js';
import type { Parts } from '../wiring/parts.js';
import { NO_AGENT } from './programs.js';

/** Undoes a task that has ended. The rollback is a task too, so it is recorded and survives a crash like any other. */
export async function rollBackTask(parts: Parts, { id, status }: Pick<TaskRow, 'id' | 'status'>): Promise<Rollback> {
  const { store, scheduler, config } = parts;
  if (!isFinal(status)) {
    const hint = `Wait for it, or cancel it with \`reach tasks cancel ${id}\`.`;
    throw new ReachError({
      code: 'task_unfinished',
      message: `Task ${id} has not ended, so it cannot be rolled back.`,
      hint,
    });
  }
  const { user, project, context, withheld } = (await store.journals.ends(id)).first;
  const submission: Submission = {
    ...{ user, project, context, withheld, agent: NO_AGENT, origin: config.origin, needs: [] },
    input: `Roll back task ${id}`,
    thread: `rollback/${id}`,
    rollback: id,
  };
  const task = await waitForTask(scheduler, await scheduler.submit(submission, rollbackProgram(parts)));
  if (task.status === 'completed') return task.output as unknown as Rollback;
  const message = `The rollback of task ${id} stopped before its end.`;
  throw new ReachError(task.status === 'failed' ? task.failure : { code: 'cancelled', message, hint: 'Run it again.' });
}

/** The program of a rollback. */
export function rollbackProgram({ gate, toolbox }: Parts): Program {
  return {
    budget: { ...agentConfig.parse({}).limits, toolCalls: Number.POSITIVE_INFINITY },
    run: (run): Promise<Rollback> => rollBack(run, gate, toolbox.tools),
  };
}
