import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../../base/error.js';
import { excerpt } from '../../base/text.js';
import type { Memory } from '../../index.js';
import { EXIT, usageError } from '../exit.js';
import { writeExport } from '../files.js';
import { counted, table, timeText } from '../format.js';
import { positiveInteger } from '../options.js';
import { safeJson } from '../safe-text.js';
import { type RuntimeSession, withRuntime } from '../session.js';

interface Selection {
  user: string;
  agent?: string;
  thread?: string;
  kind?: Exclude<Memory['kind'], 'passage'>;
  since?: Date;
  until?: Date;
}

type MemorySession<More = unknown> = RuntimeSession<Selection & More>;

/** `reach memory` */
export function define(memory: Command): void {
  const command = (usage: string, description: string): Command =>
    memory.command(usage).description(description).option('--user <id>', 'whose memories', 'local');

  narrowed(command('list', 'List memories, oldest first'))
    .option('--limit <count>', 'how many to show (default: 100)', positiveInteger)
    .option('--after <cursor>', 'carry on from the `next` of an earlier list')
    .action(withRuntime(list));
  narrowed(command('search <query...>', 'Find the memories that best answer a query'))
    .option('--limit <count>', 'how many to show (default: 10)', positiveInteger)
    .action(withRuntime(search));
  command('add <text...>', 'Remember a text as it is given')
    .option('--agent <name>', 'the agent that it belongs to')
    .option('--thread <id>', 'the thread that it belongs to')
    .option('--at <time>', 'when it was said (default: now)', time)
    .action(withRuntime(add));
  narrowed(command('forget [id]', 'Delete one memory, or those that the options select'))
    .option('--all', "delete all of this user's memories")
    .action(withRuntime(forget));
  narrowed(command('export [file]', 'Write memories as JSON Lines, to stdout unless a file is named')).action(
    withRuntime(exportTo),
  );
  command('import <file>', 'Add the memories in an export, or - to read it from stdin').action(withRuntime(importFrom));
}

function narrowed(command: Command): Command {
  return command
    .option('--agent <name>', 'only those of this agent')
    .option('--thread <id>', 'only those of this thread')
    .addOption(
      new Option('--kind <kind>', 'only those of this kind').choices(['note', 'fact', 'summary', 'conclusion']),
    )
    .option('--since <time>', 'only those from this time on', time)
    .option('--until <time>', 'only those before this time', time);
}

/** A date alone means the start of that day here, where JavaScript would take it for UTC. */
function time(value: string): Date {
  const [, day, clock = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/.exec(value) ?? [];
  const date = new Date(`${day}T${clock}`);
  if (!Number.isNaN(date.getTime()) && new Date(`${day}`).toISOString().startsWith(`${day}`)) return date;
  throw new InvalidArgumentError('Expected a time such as 2025-03-01 or 2025-03-01T09:30.');
}

function selectionOf({ options: { user, agent, thread, kind, since, until } }: MemorySession): Selection {
  return { user, agent, thread, kind, since, until };
}

function memoryTable(items: Memory[], empty: string): string {
  const kindOf = ({ kind, tainted, supersededBy }: Memory): string =>
    [kind, tainted && 'tainted', supersededBy && 'superseded'].filter(Boolean).join(', ');
  return table(
    items,
    { ID: ({ id }) => id, WHEN: ({ at }) => timeText(at), KIND: kindOf, TEXT: ({ text }) => excerpt(text, 120) },
    empty,
  );
}

async function list(session: MemorySession<{ limit?: number; after?: string }>): Promise<void> {
  const { limit, after } = session.options;
  const page = await session.reach.memory.list({ ...selectionOf(session), limit, after });
  session.print(page, memoryTable(page.items, 'There are no memories.'));
  if (page.next && !session.options.json) session.screen.aside(`For more, add --after ${page.next}`);
}

async function search(session: MemorySession<{ limit?: number }>, words: string[]): Promise<void> {
  const { limit } = session.options;
  const items = await session.reach.memory.search({ ...selectionOf(session), query: words.join(' '), limit });
  session.print({ items, next: null }, memoryTable(items, 'No memory matches.'));
}

async function add(session: MemorySession<{ at?: Date }>, words: string[]): Promise<void> {
  const { user, agent, thread, at } = session.options;
  const added = await session.reach.memory.add({ user, agent, thread, at, text: words.join(' '), source: 'cli' });
  session.print(added, `Remembered as ${added.id}.`);
}

async function forget(session: MemorySession<{ all?: boolean }>, id: string | undefined): Promise<void> {
  const result = await session.reach.memory.forget({ ...selectionOf(session), id, all: session.options.all });
  session.print(result, result.forgotten > 0 ? `Forgot ${memories(result.forgotten)}.` : 'No memory matches.');
  if (id !== undefined && result.forgotten === 0) process.exitCode = EXIT.failed;
}

async function exportTo(session: MemorySession, file: string | undefined): Promise<void> {
  const content = await session.reach.memory.export(selectionOf(session));
  const lines = content.split('\n').slice(0, -1);
  if (file === undefined) {
    const items = lines.map((line) => JSON.parse(line));
    return session.print({ items, next: null }, items.map((item) => safeJson(item)).join('\n'));
  }
  await writeExport(file, content);
  session.print({ exported: lines.length, file }, `Exported ${memories(lines.length)}.`);
}

async function importFrom(session: MemorySession, file: string): Promise<void> {
  const content = await (file === '-' ? buffer(process.stdin) : readFile(file)).catch((error) => {
    throw usageError(`Cannot read the file: ${messageOf(error)}.`, 'Check its path and permissions.');
  });
  const result = await session.reach.memory.import({ user: session.options.user, content });
  session.print(result, `Imported ${memories(result.imported)}.`);
}

function memories(count: number): string {
  return counted(count, 'memory', 'memories');
}
