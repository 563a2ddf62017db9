import { type Command, Option } from 'commander';
import { excerpt } from '../../base/text.js';
import type { Task, TaskStatus } from '../../index.js';
import { failureText } from '../exit.js';
import { continueTask } from '../follow.js';
import { table, timeText, usageText, valueText } from '../format.js';
import { positiveInteger } from '../options.js';
import { pendingText } from '../pending.js';
import { safeJson, safeLine, safeText } from '../safe-text.js';
import { type RuntimeSession, withRuntime } from '../session.js';
import { traceText } from '../trace-text.js';
import { defineRecords } from './task-records.js';
import { rollback } from './task-rollback.js';

const STATUSES: TaskStatus[] = ['queued', 'running', 'waiting', 'completed', 'failed', 'cancelled'];

interface ListOptions {
  status?: TaskStatus;
  agent?: string;
  thread?: string;
  user?: string;
  limit: number;
  after?: string;
}

interface ShowOptions {
  events?: boolean;
  whole?: boolean;
  request?: string;
}

/** `reach tasks` */
export function define(tasks: Command): void {
  tasks
    .command('list')
    .description('List tasks, newest first')
    .addOption(new Option('--status <status>', 'only tasks with this status').choices(STATUSES))
    .option('--agent <name>', "only this agent's tasks")
    .option('--thread <id>', "only this thread's tasks")
    .option('--user <id>', "only this user's tasks")
    .option('--limit <count>', 'how many to list', positiveInteger, 20)
    .option('--after <next>', 'go on from an earlier page')
    .action(withRuntime(list));
  tasks
    .command('show <id>')
    .description('Show what a task did and where it stands')
    .option('--whole', 'do not shorten inputs and outputs')
    .option('--request <path>', 'give the exact request behind a model call instead, such as turn/2/model')
    .option('--events', 'give its journal instead, event by event')
    .action(withRuntime(show));
  tasks
    .command('answer <id> <text...>')
    .description("Answer a task's question, and follow the task")
    .option('--question <id>', 'which question, if it has several (default: the oldest)')
    .action(withRuntime(answer));
  tasks
    .command('rollback <id>')
    .description("Undo a task's changes, and list what still stands")
    .action(withRuntime(rollback));
  tasks.command('cancel <id>').description('Stop a task for good').action(withRuntime(cancel));
  tasks.command('resume <id>').description('Go on with an interrupted task, and follow it').action(withRuntime(resume));
  defineRecords(tasks);
}

async function list(session: RuntimeSession<ListOptions>): Promise<void> {
  const { status, agent, thread, user, limit, after } = session.options;
  const page = await session.reach.tasks.list({ status, agent, thread, user, limit, after });
  const text = table(
    page.items,
    {
      ID: (task) => task.id,
      STATUS: (task) => task.status,
      AGENT: (task) => task.agent,
      CREATED: (task) => timeText(task.createdAt),
      INPUT: (task) => excerpt(task.input, 50),
    },
    'There are no such tasks.',
  );
  session.print(page, text);
  if (page.next !== null) session.screen.aside(`For more, add --after ${page.next}`);
}

async function show(session: RuntimeSession<ShowOptions>, id: string): Promise<void> {
  const handle = session.reach.task(id);
  if (session.options.request !== undefined) {
    const request = await handle.request(session.options.request);
    return session.print(request, safeJson(request, 2));
  }
  const events = await handle.journal();
  if (session.options.events) {
    return session.print({ items: events, next: null }, events.map((event) => safeJson(event)).join('\n'));
  }

  const task = await handle.get();
  const trace = await handle.trace();
  const steps = traceText(trace, session.options.whole === true);
  const sections = [heading(task), `> ${safeText(task.input)}`, steps, valueText(task.output)];
  if (task.status === 'failed') sections.push(failureText(task.failure));
  if (task.status === 'waiting') sections.push(...task.pending.map((pending) => pendingText(session, pending)));
  if (events.at(-1)?.type === 'task.interrupted') {
    sections.push(`It was interrupted. To go on:\n  ${session.commandLine(`tasks resume ${task.id}`)}`);
  }
  session.print({ ...task, trace }, sections.filter(Boolean).join('\n\n'));
}

function heading({ id, status, agent, user, thread, createdAt, usage }: Task): string {
  const facts = [`agent ${agent}`, `user ${user}`, thread && `thread ${thread}`, timeText(createdAt)];
  return `Task ${id}: ${status}\n${safeLine(facts.filter(Boolean).join(' · '))}\n${usageText(usage)}`;
}

async function answer(session: RuntimeSession<{ question?: string }>, id: string, words: string[]): Promise<void> {
  const { question } = session.options;
  await continueTask(session, id, () => session.reach.task(id).answer(words.join(' '), { question }));
}

async function cancel(session: RuntimeSession, id: string): Promise<void> {
  const handle = session.reach.task(id);
  await handle.cancel();
  // Where another process runs the task, it has only been told so far.
  const task = await handle.wait();
  const outcome = task.status === 'cancelled' ? 'is cancelled' : `had ${task.status} already`;
  session.print(task, `Task ${task.id} ${outcome}.`);
}

async function resume(session: RuntimeSession, id: string): Promise<void> {
  await continueTask(session, id, () => session.reach.task(id).resume());
}
