import { resultText } from '../gate/result-text.js';
import type { StoredEvent } from '../journal/events.js';
import type { Image, Message, Reply } from '../journal/message.js';
import { NOT_RUN, WITHDRAWN } from './prompts.js';

/**
 * A conversation as a fold over events, the same for a turn just taken and for one of last month.
 * A reply brings a result for each of its calls with it, so no call can ever be left without one.
 */
export class Transcript {
  /** The artifact of the prompt that the current epoch began with. */
  prompt: string | undefined;
  /** The handle of the turns that the last compaction dropped. */
  archive: string | undefined;
  #messages: Message[] = [];
  /** The position of the last reply. All after it is new to the model. */
  #replyAt = -1;
  /** How many messages there were when the epoch opened. */
  #inherited = 0;

  get messages(): readonly Message[] {
    return this.#messages;
  }

  /** The position of the last reply, if its usage counts the request as it still stands. */
  get measuredAt(): number | undefined {
    return this.#replyAt >= this.#inherited ? this.#replyAt : undefined;
  }

  /** `images` are the event's own, loaded from their artifacts. */
  add(event: StoredEvent, images?: Image[]): void {
    switch (event.type) {
      case 'epoch.opened':
        this.#openEpoch(event, images);
        break;
      case 'message.added':
        this.#messages.push({ role: 'user', text: event.text.toWellFormed(), ...(images && { images }) });
        break;
      case 'model.finished':
        this.#addReply(event.reply);
        break;
      case 'tool.finished':
        this.#addResult(event, images);
        break;
      case 'step.failed':
        if (event.failure.code === 'content_rejected') this.#withdrawUnseen();
        break;
    }
  }

  #openEpoch({ prompt, compaction }: StoredEvent<'epoch.opened'>, images: Image[] | undefined): void {
    this.prompt = prompt;
    if (compaction) {
      this.archive = compaction.archive;
      const kept = this.#messages.slice(Math.max(this.#messages.length - compaction.kept, 0));
      this.#messages = [{ role: 'user', text: compaction.text.toWellFormed(), ...(images && { images }) }, ...kept];
      this.#replyAt = this.#messages.findLastIndex(({ role }) => role === 'assistant');
    }
    this.#inherited = this.#messages.length;
    // Signed reasoning is bound to all that came before it.
    this.#messages = this.#messages.map((message) => {
      if (message.role !== 'assistant' || message.reply.replay === undefined) return message;
      const { replay, ...reply } = message.reply;
      return { role: 'assistant', reply };
    });
  }

  #addReply(reply: Reply): void {
    this.#replyAt = this.#messages.push({ role: 'assistant', reply }) - 1;
    for (const call of reply.calls) this.#messages.push({ role: 'tool', call, text: NOT_RUN, failed: true });
  }

  #addResult(event: StoredEvent<'tool.finished'>, images: Image[] | undefined): void {
    if (event.insteadOf && event.status !== 'ok') return;
    const at = this.#replyAt + 1 + Number(/(\d+)(\/fallback)?$/.exec(event.path)?.[1]);
    const placeholder = this.#messages[at];
    if (placeholder?.role !== 'tool') return;
    const text = resultText(event).toWellFormed();
    const failed = event.status !== 'ok';
    this.#messages[at] = { role: 'tool', call: placeholder.call, text, failed, ...(images && { images }) };
  }

  #withdrawUnseen(): void {
    this.#messages = this.#messages.map((message, at) => {
      if (at <= this.#replyAt || message.role === 'assistant') return message;
      const { images, ...rest } = message;
      return { ...rest, text: WITHDRAWN };
    });
  }
}
