import type { z } from 'zod';
import type { Schema } from '../gate/tool.js';
import type { Run } from '../task/run.js';
import { outputOf } from './message.js';
import type { Team } from './team.js';

/** What a leader is asked. */
interface Question<Output> {
  instructions: string;
  input: string;
  output: z.ZodType<Output> | Schema | undefined;
}

/** Has the leader itself answer, with no tools, in view of the thread and the task's images. Throws if it cannot. */
export async function consult<Output>(run: Run, team: Team, key: string, question: Question<Output>): Promise<Output> {
  const { history, images } = team.place.assignment;
  return outputOf(await team.delegate(run, key, { ...question, tools: [], history, images })) as Output;
}
