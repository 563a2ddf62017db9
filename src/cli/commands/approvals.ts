import type { Command } from 'commander';
import type { Approval } from '../../index.js';
import { EXIT } from '../exit.js';
import { continueTask } from '../follow.js';
import { confirms, pendingText } from '../pending.js';
import { type RuntimeSession, withRuntime } from '../session.js';

/** `reach approvals` */
export function define(approvals: Command): void {
  approvals
    .command('list', { isDefault: true })
    .description('Show each waiting call with its exact arguments')
    .option('--user <id>', "only this user's")
    .action(withRuntime(list));
  approvals
    .command('approve <id>')
    .description('Let a call run, and follow its task')
    .option('--confirm', 'give the second confirmation that a dangerous call takes')
    .action(withRuntime(approve));
  approvals
    .command('deny <id> [reason...]')
    .description('Refuse a call, telling the model why, and follow its task')
    .action(withRuntime(deny));
}

async function list(session: RuntimeSession<{ user?: string }>): Promise<void> {
  const items = await session.reach.approvals.list({ user: session.options.user });
  const blocks = items.map((approval) => `Task ${approval.taskId}\n${pendingText(session, approval)}`);
  session.print({ items, next: null }, blocks.join('\n\n') || 'No call waits for approval.');
}

async function approve(session: RuntimeSession<{ confirm?: boolean }>, id: string): Promise<void> {
  let { confirm } = session.options;
  const approval = await find(session, id);
  if (approval?.dangerous && session.interactive && !confirm) {
    session.screen.note(pendingText(session, approval));
    confirm = await confirms(session, approval);
    if (!confirm) {
      process.exitCode = EXIT.waiting;
      return;
    }
  }
  await decide(session, approval, () => session.reach.approvals.approve(id, { confirm }));
}

async function deny(session: RuntimeSession, id: string, reason: string[]): Promise<void> {
  await decide(session, await find(session, id), () => session.reach.approvals.deny(id, reason.join(' ') || undefined));
}

async function find({ reach }: RuntimeSession, id: string): Promise<Approval | undefined> {
  return (await reach.approvals.list()).find((waiting) => waiting.id === id);
}

/** Without such an approval, it is the runtime that says what is wrong. */
function decide(
  session: RuntimeSession,
  approval: Approval | undefined,
  act: () => Promise<unknown>,
): Promise<unknown> {
  return approval ? continueTask(session, approval.taskId, act) : act();
}
