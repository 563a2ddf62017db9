import { toJson } from '../base/json.js';
import type { Payloads, StoredEvent } from '../journal/events.js';
import type { Run } from './run.js';

/** Puts a question to a person, once, and parks the branch until it is answered. */
export async function askQuestion(run: Run, question: string): Promise<string> {
  if (!run.recorded('question.asked')) {
    run.record('question.asked', { id: run.nextRequestId(), taskId: run.task.id, question });
  }
  return (await run.answer('question.answered')).text;
}

/** Asks a person for a yes, once, and parks the branch until there is a decision. */
export function askApproval(
  run: Run,
  request: Omit<Payloads['approval.requested'], 'id' | 'taskId'>,
): Promise<StoredEvent<'approval.answered'>> {
  if (!run.recorded('approval.requested')) {
    run.record('approval.requested', {
      id: run.nextRequestId(),
      taskId: run.task.id,
      ...(toJson(request) as typeof request),
    });
  }
  return run.answer('approval.answered');
}
