import { type Failure, failureOf, ReachError } from '../base/error.js';
import { type Json, textOf } from '../base/json.js';

/** How a piece of work ended. */
export type Result<Output> =
  { status: 'completed'; output: Output } | { status: 'failed'; output: null; failure: Failure };

/** The one shape of a message between agents. `id` is the path of the work in the task's journal. */
export type AgentMessage<Output = Json> = { id: string; agent: string; input: string } & Result<Output>;

/** The output of work that has to succeed. Throws its failure if it did not. */
export function outputOf<Output>(message: AgentMessage<Output>): Output {
  if (message.status === 'completed') return message.output;
  throw new ReachError({ ...message.failure, message: `${message.agent} failed: ${message.failure.message}` });
}

/** An error as the failure of one piece of work. A definition that has changed stops the whole task instead. */
export function contained(error: unknown): Failure {
  const failure = failureOf(error, {
    code: 'worker_failed',
    hint: 'Fix the code that threw, then run the task again.',
  });
  if (failure.code === 'definition_changed') throw error;
  return failure;
}

/** A value as an agent or a person reads it, where null is no text. */
export function plainText(value: Json | undefined): string {
  return textOf(value ?? '');
}
