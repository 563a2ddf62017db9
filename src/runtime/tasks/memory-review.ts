import { callModel } from '../../agent/model-call.js';
import { readJson } from '../../agent/read-json.js';
import { ReachError } from '../../base/error.js';
import { type Json, toJson } from '../../base/json.js';
import type { Submission } from '../../journal/task.js';
import type { Tutor } from '../../memory/learning/learner.js';
import type { AskModel, Review } from '../../memory/learning/review.js';
import type { Program } from '../../task/execution.js';
import type { Parts } from '../wiring/parts.js';

/** The name under which the review of a finished task is recorded. */
export const REVIEWER = '(memory)';

/** A review is a task of its own, so its model calls are recorded, counted and resumed like any other. */
export function tutorOf(parts: Parts): Tutor {
  const { scheduler, agents } = parts;
  return {
    isClosing: (): boolean => scheduler.closed,
    async startReview({ id, user, model, origin }, review): Promise<string | undefined> {
      if (!agents.configs.has(review.agent)) return undefined;
      const input = `Review what task ${id} left in memory`;
      const submission = { agent: REVIEWER, input, user, model, origin, needs: [], context: toJson(review) };
      return scheduler.submit(submission, reviewProgram(parts, submission));
    },
    async followReview(id): Promise<void> {
      await scheduler.tryResume(id);
      await scheduler.held(id)?.done;
    },
  };
}

/** The program of a review. */
export function reviewProgram({ agents, memory }: Parts, submission: Submission): Program {
  const request = submission.context as unknown as Review;
  if (!agents.configs.has(request.agent)) {
    const message = `This review needs the agent "${request.agent}", which is not defined here.`;
    throw new ReachError({
      code: 'cannot_resume',
      message,
      hint: 'Resume it where that agent is defined, or cancel it.',
    });
  }
  const agent = agents.get(request.agent, submission.model);
  const ask: AskModel = async (run, { system, text, schema }) => {
    const prompt = { system, tools: [] };
    const { reply } = await callModel(run, agent, {
      prompt,
      messages: [{ role: 'user', text }],
      outputSchema: schema,
      aside: true,
    });
    return readJson(reply.text);
  };
  return {
    budget: agents.configOf(agent.name).limits,
    async run(run): Promise<Json> {
      const [{ review }, { finder }] = await run.perform(() =>
        Promise.all([import('../../memory/learning/review.js'), memory.open()]),
      );
      return review({ run, finder, ask }, request);
    },
  };
}
