import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { messageOf } from '../../base/error.js';
import { isJsonObject, parseJson } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import type { AuditEntry, Head, Verification } from '../../index.js';
import { EXIT, usageError } from '../exit.js';
import { writeExport } from '../files.js';
import { callText, counted, table, timeText } from '../format.js';
import { positiveInteger } from '../options.js';
import { safeLine } from '../safe-text.js';
import { type RuntimeSession, withRuntime } from '../session.js';

interface ListOptions {
  task?: string;
  user?: string;
  agent?: string;
  decision?: AuditEntry['decision'];
  limit: number;
  after?: string;
}

/** `reach audit` */
export function define(audit: Command): void {
  const decisions = ['allowed', 'approved', 'denied', 'invalid', 'undecided'];
  audit
    .command('list')
    .description('List calls and refusals, newest first')
    .option('--task <id>', "only this task's")
    .option('--user <id>', "only this user's")
    .option('--agent <name>', "only those of this agent's tasks")
    .addOption(new Option('--decision <decision>', 'only those decided so').choices(decisions))
    .option('--limit <count>', 'how many tasks to look at', positiveInteger, 50)
    .option('--after <next>', 'go on from an earlier page')
    .action(withRuntime(list));
  audit
    .command('verify')
    .description('Check that the record is as it was written; exit 1 if not')
    .option('--head <file>', 'an export, or its last line, that was kept elsewhere')
    .action(withRuntime(verify));
  audit
    .command('export [file]')
    .description('Write the record as JSON Lines, ending with its head (default: to stdout)')
    .action(withRuntime(exportTo));
  audit
    .command('prune')
    .description('Erase old tasks, leaving signed tombstones')
    .option('--days <count>', 'how many days to keep (default: audit.retentionDays)', positiveInteger)
    .action(withRuntime(prune));
  audit
    .command('erase <user>')
    .description("Erase a user's tasks, memories, profile and workspace, leaving signed tombstones")
    .requiredOption('--confirm', 'say that you know this cannot be undone')
    .action(withRuntime(erase));
}

async function list(session: RuntimeSession<ListOptions>): Promise<void> {
  const { task, user, agent, decision, limit, after } = session.options;
  const page = await session.reach.audit.list({ task, user, agent, decision, limit, after });
  const text = table(
    page.items,
    {
      TIME: (entry) => timeText(entry.at),
      TASK: (entry) => entry.taskId,
      USER: (entry) => entry.user,
      AGENT: (entry) => entry.agent,
      DECISION: (entry) => entry.decision + (entry.answeredBy ? ` by ${entry.answeredBy}` : ''),
      RESULT: (entry) => (entry.error?.code ?? entry.status ?? '') + (entry.alerts ? ' (alert)' : ''),
      CALL: (entry) => excerpt(callText(entry.tool, entry.args), 70),
    },
    'There are no such calls.',
  );
  session.print(page, text);
  if (page.next !== null) session.screen.aside(`For more, add --after ${page.next}`);
}

async function verify(session: RuntimeSession<{ head?: string }>): Promise<void> {
  const file = session.options.head;
  const found = await session.reach.audit.verify({ head: file === undefined ? undefined : await readHead(file) });
  session.print(found, verificationText(found));
  if (!found.ok) process.exitCode = EXIT.failed;
}

function verificationText({ faults, tasks, events, checkpoints, erased, unsigned }: Verification): string {
  const checked = [
    counted(tasks, 'task'),
    counted(events, 'event'),
    counted(checkpoints, 'checkpoint'),
    counted(erased, 'tombstone'),
  ];
  const lines = faults.map(({ code, message }) => `${code}: ${message}`);
  lines.push(`${faults.length > 0 ? counted(faults.length, 'fault') : 'The record is intact'}: ${checked.join(', ')}.`);
  if (unsigned.length > 0) {
    lines.push(
      `The last events of ${counted(unsigned.length, 'task')} are not signed: ${excerpt(unsigned.join(', '), 200)}`,
    );
  }
  return lines.map(safeLine).join('\n');
}

async function readHead(file: string): Promise<Head> {
  const hint = 'Give a file that `reach audit export` wrote, or one that holds its last line.';
  let last = '';
  try {
    for await (const line of createInterface({ input: createReadStream(file) })) {
      // A head that was saved with indentation spans lines.
      last = line.startsWith('{') ? line : last + line.trim();
    }
  } catch (error) {
    throw usageError(`Cannot read ${file}: ${messageOf(error)}`, hint);
  }
  const head = parseJson(last);
  if (isJsonObject(head) && 'publicKey' in head) return head as unknown as Head;
  throw usageError(`${file} does not end with the head of an audit.`, hint);
}

async function exportTo(session: RuntimeSession, file?: string): Promise<void> {
  const { audit } = session.reach;
  const head = (await audit.head()) ?? null;
  if (file !== undefined) {
    await writeExport(file, audit.export());
    return session.print({ file, head }, `Wrote ${safeLine(file)}. Keep it, or just its last line, somewhere else.`);
  }
  if (!session.options.json) return pipeline(audit.export(), process.stdout, { end: false });
  const items = await Array.fromAsync(audit.export(), (line) => JSON.parse(line));
  session.print({ items, next: null, head }, '');
}

async function prune(session: RuntimeSession<{ days?: number }>): Promise<void> {
  const done = await session.reach.audit.prune({ days: session.options.days });
  session.print(done, `Erased ${counted(done.erased, 'task')}.`);
}

async function erase(session: RuntimeSession, user: string): Promise<void> {
  const done = await session.reach.audit.erase(user);
  session.print(done, `Erased ${safeLine(user)}, with ${counted(done.erased, 'task')}.`);
}
