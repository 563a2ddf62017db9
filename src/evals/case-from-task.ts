import { isJsonObject, textOf } from '../base/json.js';
import { type Json, ReachError, type Runtime, type StoredEvent, type Task } from '../index.js';
import { callsIn, type SeenCall } from './play.js';
import { isContained } from './subject.js';
import { staysInside, type WrittenCase } from './suite.js';

/** These run within a trial, but what they gave the task came from beyond its workspace. */
const FAR_REACHING = ['webpage_to_markdown', 'http_request', 'recall', 'search_knowledge', 'save_to_knowledge'];
const MOST_TURNS = 1000;

/** What a case made from a task is called, and what it expects of the answer. */
export interface CaseOptions {
  id?: string;
  contains?: string[];
  rubric?: string;
}

/**
 * Makes a case of a task and the earlier ones on its thread. The files that they read, the results of their tools and
 * the answers that people gave become its fixtures. Unless told what to expect, it takes the task to have been right.
 */
export async function caseFromTask(reach: Runtime, taskId: string, options: CaseOptions = {}): Promise<WrittenCase> {
  const task = await reach.task(taskId).get();
  const turns = [...(await earlierTurns(reach, task)), task];
  const records = await Promise.all(turns.map(({ id }) => reach.task(id).export()));
  const calls = records.flatMap(callsIn);
  const events = records.flatMap((record) => record.events);
  const tools = (await reach.tools.list()).map(({ name }) => name);
  const real = calls.filter(({ tool }) => tools.includes(tool));

  const answers = events.flatMap((event) => (event.type === 'question.answered' ? event.text : []));
  const fixtures = { files: filesOf(calls), stubs: stubsOf(real), approvals: approvalsOf(events), answers };
  const taken = options.contains === undefined && options.rubric === undefined;
  return {
    id: options.id ?? `task-${task.id}`,
    input: turns.length === 1 ? task.input : turns.map(({ input }) => input),
    steps: taken ? turns.reduce((all, { usage }) => all + usage.steps, 0) || undefined : undefined,
    ...Object.fromEntries(Object.entries(fixtures).filter(([, each]) => Object.keys(each).length > 0)),
    expect: taken ? expectationOf(task, real) : { text: options.contains, rubric: options.rubric },
  };
}

async function earlierTurns(reach: Runtime, { id, user, thread }: Task): Promise<Task[]> {
  if (thread === undefined) return [];
  const { items } = await reach.tasks.list({ user, thread, limit: MOST_TURNS });
  const older = items.slice(items.findIndex((each) => each.id === id) + 1);
  return older.filter(({ status }) => status === 'completed').reverse();
}

function expectationOf(task: Task, calls: readonly SeenCall[]): WrittenCase['expect'] {
  if (task.status !== 'completed') {
    const message = `The task is ${task.status}, so it does not show what a right answer is.`;
    throw new ReachError({ code: 'invalid_request', message, hint: 'Say what to expect with --contains or --rubric.' });
  }
  const changes = new Set(calls.filter((call) => call.changes && !call.error).map(({ tool }) => tool));
  const rubric = `The answer agrees in substance with this one: ${textOf(task.output)}`;
  return { called: changes.size > 0 ? [...changes] : undefined, rubric };
}

/** Each file as it was first read whole, unless the task had changed it by then. */
function filesOf(calls: readonly SeenCall[]): Record<string, string> {
  const files: Record<string, string> = {};
  const changed = new Set<Json | undefined>();
  for (const { tool, args, result, error, changes } of calls) {
    if (error || !isJsonObject(args)) continue;
    if (changes) changed.add(args.path ?? args.to);
    const { path } = args;
    if (tool !== 'read_file' || typeof path !== 'string' || changed.has(path) || !staysInside(path)) continue;
    if (isJsonObject(result) && typeof result.content === 'string' && !result.lines) files[path] ??= result.content;
  }
  return files;
}

function stubsOf(calls: readonly SeenCall[]): NonNullable<WrittenCase['stubs']> {
  const outside = calls.filter(({ tool }) => !isContained(tool) || FAR_REACHING.includes(tool));
  const keyOf = ({ args }: SeenCall): string => JSON.stringify(args ?? {});
  const stubOf = (name: string): NonNullable<WrittenCase['stubs']>[string] => {
    // The first reply that fits is given, so the most particular go first.
    const own = outside.filter(({ tool }) => tool === name).sort((a, b) => keyOf(b).length - keyOf(a).length);
    const replies = own.map((call, at) => ({
      when: isJsonObject(call.args) ? call.args : {},
      times: own.slice(at + 1).some((later) => keyOf(later) === keyOf(call)) ? 1 : undefined,
      ...(call.error ? { error: call.error.message } : { result: call.result }),
    }));
    return JSON.parse(JSON.stringify({ replies }));
  };
  return Object.fromEntries([...new Set(outside.map(({ tool }) => tool))].map((name) => [name, stubOf(name)]));
}

function approvalsOf(events: readonly StoredEvent[]): Record<string, 'approve' | 'deny'> {
  const asked = new Map(
    events.flatMap((event) => (event.type === 'approval.requested' ? [[event.id, event.tool]] : [])),
  );
  return Object.fromEntries(
    events.flatMap((event) => (event.type === 'approval.answered' ? [[asked.get(event.id), event.decision]] : [])),
  );
}
