import { toJson } from '../base/json.js';
import type { Payloads, StoredEvent } from '../journal/events.js';
import type { Run } from './run.js';

/** Puts a question to a person, once, and parks the branch until it is answered. */
export async function askQuestion(run: Run, question: string): Promise<string> {
  run.recordOnce('question.asked', { ...run.execution.journal.nextRequest(), question });
  return (await run.answer('question.answered')).text;
}

/** Asks a person for a yes, once, and parks the branch until there is a decision. */
export function askApproval(
  run: Run,
  request: Omit<Payloads['approval.requested'], 'id' | 'taskId'>,
): Promise<StoredEvent<'approval.answered'>> {
  run.recordOnce('approval.requested', {
    ...run.execution.journal.nextRequest(),
    ...(toJson(request) as typeof request),
  });
  return run.answer('approval.answered');
}
