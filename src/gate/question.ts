import { askQuestion } from '../task/ask.js';
import type { Run } from '../task/run.js';
import type { Outcome } from './executor.js';
import type { Secrets } from './secrets.js';
import { ToolFailure, toolFailure } from './tool.js';

/** The outcome of a call whose tool has already run and put a question, so that it does not run again. */
export function askedBefore(run: Run): ToolFailure | undefined {
  const asked = run.recorded('question.asked');
  return asked && toolFailure('needs_input', { message: asked.question });
}

/** Whether a call ended in a question that its task can wait on. A direct call cannot. */
export function isQuestion(run: Run, outcome: Outcome): outcome is ToolFailure {
  return outcome instanceof ToolFailure && outcome.status === 'needs_input' && !run.task.call;
}

/** Puts a tool's question to a person. The answer goes to the model, so the tool never runs twice unasked. */
export async function withAnswer(run: Run, question: ToolFailure, secrets: Secrets): Promise<Outcome> {
  const message = secrets.redact(question.error.message);
  const answer = await askQuestion(run, message);
  return toolFailure('needs_input', { message, hint: `The user answered: ${answer}\nCall the tool again with that.` });
}
