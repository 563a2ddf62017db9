import { addAbortListener } from 'node:events';
import { textOf } from '../base/json.js';
import type { Failure, Json, Pending, Span, Task, TaskHandle, TaskRecord } from '../index.js';
import { sum } from './metrics.js';
import type { Trial } from './results.js';
import type { Stage } from './stage.js';

/** A tool call that was tried. Without an `error`, it worked. */
export interface SeenCall {
  tool: string;
  args?: Json;
  result?: Json;
  error?: Failure;
  /** It was let through, and is of a kind that changes something. */
  changes?: boolean;
}

/** What an agent did with a case. */
export interface Conduct {
  /** Its answer to the last turn. */
  output: string;
  /** Why it stopped short, if it did. */
  failure?: Pick<Failure, 'code' | 'message'>;
  calls: SeenCall[];
  models: string[];
  usage: Omit<Trial['usage'], 'toolCalls'>;
  /** One for each turn. */
  traces: Span[];
}

/** Puts a case to an agent. Write one to score another framework's loop on the same cases. */
export type Player = (stage: Stage, signal?: AbortSignal) => Promise<Conduct>;

/** Runs a task for each turn, answers for the person, and reads the journals. */
export async function play(stage: Stage, signal?: AbortSignal): Promise<Conduct> {
  const { reach, agent } = stage;
  const answers = [...(stage.case.answers ?? [])];
  const tasks: Task[] = [];
  let thread = 0;
  for (const { say, newThread } of stage.case.input) {
    if (newThread) thread++;
    const handle = await reach.submit({ agent, input: say, thread: `thread-${thread}` });
    tasks.push(await attend(handle, stage, answers, signal));
    if (tasks.at(-1)?.status !== 'completed') break;
  }

  const last = tasks.at(-1) as Task;
  const records = await Promise.all(tasks.map(({ id }) => reach.task(id).export()));
  const models = records
    .flatMap(({ events }) => events)
    .flatMap((event) => (event.type === 'model.finished' ? event.reply.model : []));
  return {
    output: textOf(last.output),
    failure: failureOf(last),
    calls: records.flatMap(callsIn),
    models: [...new Set(models)],
    usage: usageOf(tasks),
    traces: await Promise.all(tasks.map(({ id }) => reach.task(id).trace())),
  };
}

/** Waits for a task to end, or to ask a question that the case has no answer for. */
async function attend(handle: TaskHandle, stage: Stage, answers: string[], signal?: AbortSignal): Promise<Task> {
  const { approvals } = stage.reach;
  // A store that fails shows in the wait.
  using _cancelling = signal && addAbortListener(signal, () => handle.cancel().catch(() => {}));
  for (;;) {
    const task = await handle.wait();
    signal?.throwIfAborted();
    if (task.status !== 'waiting') return task;

    const pending = task.pending[0] as Pending;
    if (pending.kind === 'approval') {
      const approved = stage.case.approvals?.[pending.tool] === 'approve';
      await (approved ? approvals.approve(pending.id, { confirm: true }) : approvals.deny(pending.id));
      continue;
    }
    const answer = answers.shift();
    if (answer === undefined) return task;
    await handle.answer(answer, { question: pending.id });
  }
}

function failureOf(task: Task): Conduct['failure'] {
  if (task.status === 'completed') return undefined;
  if (task.status === 'failed') return task.failure;
  const asked = task.status === 'waiting' && task.pending.find((pending) => pending.kind === 'question');
  if (asked) return { code: 'unanswered', message: `It asked, and the case has no answer: ${asked.question}` };
  return { code: task.status, message: `The task was ${task.status}.` };
}

/** The calls in a task's journal, in the order in which they ended. */
export function callsIn({ events, artifacts }: TaskRecord): SeenCall[] {
  const starts = new Map(events.flatMap((event) => (event.type === 'tool.started' ? [[event.path, event]] : [])));
  return events.flatMap((event) => {
    if (event.type !== 'tool.finished') return [];
    const start = starts.get(event.path);
    const kept = event.kept && artifacts[event.kept.artifact];
    const result = kept && event.kept?.as === 'json' ? JSON.parse(kept) : (kept ?? event.data);
    const changes = start !== undefined && start.effect !== 'read';
    return { tool: event.name, args: start?.args ?? event.args, result, error: event.error, changes };
  });
}

function usageOf(tasks: readonly Task[]): Conduct['usage'] {
  const used = tasks.map(({ usage }) => usage);
  return {
    steps: sum(used, ({ steps }) => steps),
    tokens: sum(used, ({ inputTokens, outputTokens }) => inputTokens + outputTokens),
    seconds: sum(used, ({ seconds }) => seconds),
    cost: used.every(({ cost }) => cost !== undefined) ? sum(used, ({ cost = 0 }) => cost) : undefined,
  };
}
