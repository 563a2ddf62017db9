import type { StoredEvent } from '../journal/events.js';
import type { Message } from '../journal/message.js';
import type { ModelRequest } from '../models/model.js';
import { isConversation } from './history.js';
import { Transcript } from './transcript.js';

/** What a model was sent. Images are given by reference. */
export type SentRequest = Pick<ModelRequest, 'prompt' | 'sampling'> & { model: string; messages: readonly Message[] };

interface Sources {
  events: readonly StoredEvent[];
  history: readonly StoredEvent[];
  artifacts: Readonly<Record<string, string>>;
}

/** The request behind a recorded model call: kept whole for a lone call, and folded again for one in a conversation. */
export function requestBehind(
  call: StoredEvent<'model.finished'>,
  { events, history, artifacts }: Sources,
): SentRequest {
  const settings = { model: call.reply.model, sampling: call.sampling ?? {} };
  if (call.request) return { ...settings, ...JSON.parse(artifacts[call.request] as string) };

  const root = call.path.slice(0, call.path.lastIndexOf('turn/'));
  const own = events.filter(
    ({ seq, type, path }) =>
      seq < call.seq && type !== 'step.failed' && path.startsWith(root) && isConversation(path.slice(root.length)),
  );
  const continues = own.some((event) => event.type === 'message.added' && event.continues);
  const transcript = new Transcript();
  for (const event of continues ? [...history, ...own] : own) {
    transcript.add(event, 'images' in event ? event.images : undefined);
  }
  return {
    ...settings,
    prompt: JSON.parse(artifacts[transcript.prompt as string] as string),
    messages: transcript.messages,
  };
}
