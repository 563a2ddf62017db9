import { type JsonObject, toJson } from '../base/json.js';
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
  /** The request is a fold over the journal. Any other is kept whole, so that the record shows what was sent. */
  folded?: true;
}

type Asker = Pick<Agent, 'name' | 'model' | 'sampling' | 'hooks'>;

/** One model call, as the step at `run`'s path. */
export async function callModel(run: Run, agent: Asker, question: Question): Promise<StoredEvent<'model.finished'>> {
  const { prompt, messages, folded } = question;
  const request = folded ? undefined : JSON.stringify({ prompt, messages });
  const event = await run.once('model.finished', (step) => ask(step, agent, question, request));
  if (request) run.execution.replay?.compareKept(event, 'request', event.request, request);
  return event;
}

async function ask(
  run: Run,
  agent: Asker,
  { prompt, messages, outputSchema, aside }: Question,
  request: string | undefined,
): Promise<StoredEvent<'model.finished'>> {
  const { task, path, signal, execution } = run;
  const { feed } = execution.journal;
  const { hooks } = agent;
  const place = { task, agent: agent.name, path };
  execution.checkBudget('model');
  if (hooks.beforeModel) await hooks.beforeModel({ ...place, prompt, messages });
  await run.committed();

  const startedAt = Date.now();
  const streams = !aside && !hooks.afterModel;
  const temperature = task.fork?.temperature;
  const sampling = temperature === undefined ? agent.sampling : { ...agent.sampling, temperature };
  const generated = await agent.model.generate({
    prompt,
    messages,
    outputSchema,
    sampling,
    user: task.user,
    traceparent: run.traceparent,
    signal,
    onText: (text) => streams && feed.text(path, text),
    onWithdraw: () => feed.withdraw(path),
    onRetry: ({ code, message, hint }, waitMs) =>
      run.record('model.retried', { error: { code, message, hint }, waitMs }),
  });
  const durationMs = Date.now() - startedAt;

  const change = hooks.afterModel && (await hooks.afterModel({ ...place, reply: generated }));
  return run.record('model.finished', {
    reply: change ? change.reply : generated,
    durationMs,
    aside,
    sampling: Object.values(sampling).some((value) => value !== undefined)
      ? (toJson(sampling) as JsonObject)
      : undefined,
    request: request && run.keep(request),
  });
}
