import { ReachError } from '../base/error.js';
import type { Task, TaskHandle } from '../index.js';
import { EXIT, failureText } from './exit.js';
import { usageText, valueText } from './format.js';
import { askPending, pendingText } from './pending.js';
import { safeText } from './safe-text.js';
import type { RuntimeSession } from './session.js';
import { TaskView } from './task-view.js';

const EXIT_BY_STATUS: Record<Task['status'], number> = {
  completed: EXIT.done,
  failed: EXIT.failed,
  cancelled: EXIT.failed,
  waiting: EXIT.waiting,
  queued: EXIT.interrupted,
  running: EXIT.interrupted,
};

/**
 * Shows a task from the event after `seq` until it stops, asking the person at the terminal whatever it waits for.
 * Then says how it stopped and sets the exit status. Under `--json` the caller prints the task that this gives.
 */
export async function followTask(session: RuntimeSession, handle: TaskHandle, seq = 0): Promise<Task> {
  // A pipe gets the output alone, since text that was withdrawn or led up to a call cannot be taken back from it.
  const view = new TaskView(session.screen, process.stdout.isTTY && !session.options.json);
  for (let after = seq; ;) {
    const [last, task] = await untilStopped(session, handle, view.watch(handle.events({ after })));
    after = last ?? after;
    const [pending] = task.status === 'waiting' && session.interactive ? task.pending : [];
    if (pending && (await askPending(session, pending))) continue;
    report(session, task, view);
    return task;
  }
}

/** Has `act` set a stopped task going again, follows it from there, and prints it under `--json`. */
export async function continueTask(session: RuntimeSession, id: string, act: () => Promise<unknown>): Promise<void> {
  const handle = session.reach.task(id);
  const seq = (await handle.journal()).at(-1)?.seq;
  await act();
  try {
    await handle.resume();
  } catch (error) {
    if (!(error instanceof ReachError && error.code === 'cannot_resume')) throw error;
    session.screen.note(safeText(`Your answer is recorded. ${error.message} It goes on in the program that has it.`));
    return session.print(await handle.get(), '');
  }
  session.print(await followTask(session, handle, seq), '');
}

async function untilStopped<T>(session: RuntimeSession, handle: TaskHandle, watching: Promise<T>): Promise<[T, Task]> {
  try {
    return await Promise.all([watching, handle.wait()]);
  } catch (error) {
    if (session.signal.aborted) session.screen.note(resumeText(session, handle.id));
    throw error;
  }
}

function report(session: RuntimeSession, task: Task, view: TaskView): void {
  const { screen, options } = session;
  if (!options.json && !view.hasShown(task.output)) session.print(task.output, valueText(task.output));

  process.exitCode = EXIT_BY_STATUS[task.status];
  if (task.status === 'failed') screen.note(failureText(task.failure));
  if (task.status === 'waiting') screen.note(task.pending.map((pending) => pendingText(session, pending)).join('\n'));
  if (process.exitCode === EXIT.interrupted) screen.note(resumeText(session, task.id));
  else screen.aside(`${task.status} · ${usageText(task.usage)} · task ${task.id}`);
}

function resumeText(session: RuntimeSession, id: string): string {
  return `Interrupted. Nothing is lost; to go on:\n  ${session.commandLine(`tasks resume ${id}`)}`;
}
