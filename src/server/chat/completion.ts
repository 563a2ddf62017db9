import type { Failure, Task } from '../../index.js';
import { problem } from '../problem.js';
import { firstPending, isOwnText, outputText, pendingText } from '../replies.js';
import { frame } from '../sse.js';
import type { Asking } from '../tasks.js';
import { type Exchange, remember } from './conversation.js';
import type { Chat } from './request.js';

const CANCELLED = { code: 'cancelled', message: 'The task was cancelled.', hint: 'Send the message again.' };
const STOPPED = { code: 'runtime_closed', message: 'The server stopped.', hint: 'The task goes on when it is back.' };
/** This protocol cannot take text back, so the reader is told. */
const STARTING_OVER = '\n\n*(That reply broke off. Starting over.)*';

/** The answer to a request that is not streamed. */
export async function completion(asking: Asking, chat: Chat, { handle }: Exchange): Promise<Response> {
  const task = await handle.wait();
  const failure = failureIn(task);
  if (failure) {
    const response = problem(failure, 502);
    // OpenAI's clients would run the task twice more, with whatever it has done.
    response.headers.set('x-should-retry', 'false');
    return response;
  }
  const content = lastWords(task);
  await remember(asking, chat, task.id, content);
  const choice = {
    index: 0,
    message: { role: 'assistant', content, refusal: null },
    logprobs: null,
    finish_reason: 'stop',
  };
  return Response.json({ ...headOf(task, 'chat.completion'), choices: [choice], usage: usageOf(task) });
}

/** The frames of a streamed answer. Unless `live`, text is held back until the output is known. */
export async function* chunks(
  asking: Asking,
  chat: Chat,
  { handle, after }: Exchange,
  { signal, live, withUsage }: { signal: AbortSignal; live: boolean; withUsage?: boolean },
): AsyncGenerator<string, void> {
  const head = headOf(await handle.get(), 'chat.completion.chunk');
  const chunk = (delta: object, ending: string | null = null): string =>
    frame({ ...head, choices: [{ index: 0, delta, finish_reason: ending }] });
  const said = new Paragraphs();

  yield chunk({ role: 'assistant', content: '' });
  for await (const event of handle.events({ after, signal })) {
    if (!live || !isOwnText(event)) continue;
    yield chunk({ content: event.type === 'text.delta' ? said.add(event.path, event.text) : said.end(STARTING_OVER) });
  }
  if (signal.aborted) return;

  const task = await handle.wait();
  const failure = failureIn(task);
  if (failure) {
    yield frame({ error: { code: failure.code, type: failure.code, message: `${failure.message} ${failure.hint}` } });
    return;
  }
  // A team's output, a question or an approval was never streamed.
  if (said.last.trim() !== lastWords(task).trim()) yield chunk({ content: said.add('', lastWords(task)) });
  await remember(asking, chat, task.id, said.all);
  yield chunk({}, 'stop');
  if (withUsage) yield frame({ ...head, choices: [], usage: usageOf(task) });
  yield 'data: [DONE]\n\n';
}

/** Joins the replies of one task into one text. Each method gives what it added. */
class Paragraphs {
  all = '';
  last = '';
  #path: string | undefined;

  add(path: string, text: string): string {
    const isNew = path !== this.#path;
    const added = isNew && this.all !== '' ? `\n\n${text}` : text;
    this.#path = path;
    this.last = isNew ? text : this.last + text;
    this.all += added;
    return added;
  }

  end(note: string): string {
    this.#path = undefined;
    this.last = '';
    this.all += note;
    return note;
  }
}

function failureIn(task: Task): Failure | undefined {
  if (task.status === 'completed' || task.status === 'waiting') return undefined;
  if (task.status === 'failed') return task.failure;
  return task.status === 'cancelled' ? CANCELLED : STOPPED;
}

function lastWords(task: Task): string {
  const pending = firstPending(task);
  return pending ? pendingText(pending) : outputText(task.output);
}

function headOf({ id, agent, createdAt }: Task, object: string): object {
  return { id: `chatcmpl-${id}`, object, created: Math.floor(createdAt / 1000), model: agent };
}

function usageOf({ usage }: Task): object {
  return {
    prompt_tokens: usage.inputTokens,
    completion_tokens: usage.outputTokens,
    total_tokens: usage.inputTokens + usage.outputTokens,
    prompt_tokens_details: { cached_tokens: usage.cachedTokens },
    completion_tokens_details: { reasoning_tokens: usage.reasoningTokens },
  };
}
