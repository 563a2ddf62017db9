import type { JsonObject } from '../base/json.js';
import type { StoredEvent } from '../journal/events.js';
import type { Message } from '../journal/message.js';
import type { Prompt } from '../models/model.js';
import type { Run } from '../task/run.js';
import type { Agent } from './agent.js';

/** What to ask a model. */
export interface Question {
  prompt: Prompt;
  messages: readonly Message[];
  outputSchema?: JsonObject;
  /** The reply is for the runtime's own use, so its text is neither streamed nor taken as output. */
  aside?: true;
}

/** One model call, as the step at `run`'s path. */
export async function callModel(
  run: Run,
  agent: Pick<Agent, 'name' | 'model' | 'sampling' | 'hooks'>,
  { prompt, messages, outputSchema, aside }: Question,
): Promise<StoredEvent<'model.finished'>> {
  return (
    run.recorded('model.finished') ??
    run.perform(async (step) => {
      const { task, path, signal, execution } = step;
      const { feed } = execution.journal;
      const { hooks } = agent;
      const place = { task, agent: agent.name, path };
      execution.checkBudget('model');
      if (hooks.beforeModel) await hooks.beforeModel({ ...place, prompt, messages });
      await step.committed();

      const startedAt = Date.now();
      const streams = !aside && !hooks.afterModel;
      const generated = await agent.model.generate({
        prompt,
        messages,
        outputSchema,
        sampling: agent.sampling,
        user: task.user,
        signal,
        onText: (text) => streams && feed.text(path, text),
        onWithdraw: () => feed.withdraw(path),
      });
      const durationMs = Date.now() - startedAt;

      const change = hooks.afterModel && (await hooks.afterModel({ ...place, reply: generated }));
      return step.record('model.finished', { reply: change ? change.reply : generated, durationMs, aside });
    })
  );
}
