import { ReachError } from '../base/error.js';
import type { Approval, Pending, Question } from '../index.js';
import { ask } from './prompt.js';
import { safeJson, safeLine, safeText } from './safe-text.js';
import type { RuntimeSession, Session } from './session.js';

/** Somebody else may answer while the prompt is open. The task then goes on by their answer. */
const ANSWERED_ELSEWHERE = ['approval_not_found', 'approval_expired', 'no_question'];

/** What a task waits for, whole, with the commands that answer it. */
export function pendingText(session: Session, pending: Pending): string {
  const commands =
    pending.kind === 'approval'
      ? [`approvals approve ${pending.id}`, `approvals deny ${pending.id}`]
      : [`tasks answer ${pending.taskId} "your answer"`];
  return [requestText(pending), ...commands.map((words) => `  ${session.commandLine(words)}`)].join('\n');
}

/** Puts an approval or a question to the person at the terminal. Gives false if they leave it unanswered. */
export async function askPending(session: RuntimeSession, pending: Pending): Promise<boolean> {
  session.screen.note(requestText(pending));
  try {
    return await (pending.kind === 'approval' ? askApproval(session, pending) : askQuestion(session, pending));
  } catch (error) {
    if (!(error instanceof ReachError && ANSWERED_ELSEWHERE.includes(error.code))) throw error;
    session.screen.note('That had expired or been answered elsewhere already, so this answer does not count.');
    return true;
  }
}

function requestText(pending: Pending): string {
  if (pending.kind === 'question') return `Question: ${safeText(pending.question)}`;
  const call = `${safeLine(pending.tool)} ${safeJson(pending.args, 2)}`;
  return [`Approval needed: ${safeLine(pending.reason)}`, call, safeText(pending.diff ?? '')].join('\n').trimEnd();
}

async function askApproval(session: RuntimeSession, approval: Approval): Promise<boolean> {
  const { reach, signal } = session;
  const { id } = approval;
  const answer = (await ask('Allow it? [y/N, or say why not] ', { signal, fresh: true }))?.trim();
  if (answer === undefined) return false;
  // An input method for Chinese may give full-width letters.
  const word = answer.normalize('NFKC');
  if (!/^(y|yes|是)$/i.test(word)) await reach.approvals.deny(id, /^(n|no|否|)$/i.test(word) ? undefined : answer);
  else if (await confirms(session, approval)) await reach.approvals.approve(id, { confirm: true });
  return true;
}

/** A dangerous call takes a second yes, and one that a habit of pressing y does not give. */
export async function confirms({ signal }: RuntimeSession, { dangerous }: Approval): Promise<boolean> {
  if (!dangerous) return true;
  const answer = await ask('This call is dangerous. Type "confirm" to run it: ', { signal, fresh: true });
  return /^(confirm|确认)$/i.test(answer?.normalize('NFKC').trim() ?? '');
}

async function askQuestion({ reach, signal }: RuntimeSession, { id, taskId }: Question): Promise<boolean> {
  let answer: string | undefined = '';
  while (answer?.trim() === '') answer = await ask('Answer: ', { signal, fresh: true });
  if (answer === undefined) return false;
  await reach.task(taskId).answer(answer, { question: id });
  return true;
}
