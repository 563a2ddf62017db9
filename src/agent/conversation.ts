import type { Finished } from '../gate/gate.js';
import type { Payloads, StoredEvent } from '../journal/events.js';
import type { Image, Reply } from '../journal/message.js';
import { loadImages } from '../task/images.js';
import type { Run } from '../task/run.js';
import type { Agent } from './agent.js';
import { threadHistory } from './history.js';
import { callModel } from './model-call.js';
import { Transcript } from './transcript.js';

/** What an agent is asked. */
export interface AgentInput {
  text: string;
  images?: Image[];
  /** Told to the model just before the text, such as what was recalled from memory. */
  background?: string;
}

/** One agent's exchange with its model. Everything in it is recorded first, and then added to the transcript. */
export class Conversation {
  readonly #run: Run;
  readonly #agent: Agent;
  readonly #transcript = new Transcript();

  private constructor(run: Run, agent: Agent) {
    this.#run = run;
    this.#agent = agent;
  }

  /** The task's own agent goes on from its thread; an agent in a branch starts afresh. */
  static async open(run: Run, agent: Agent, { text, images, background }: AgentInput): Promise<Conversation> {
    const conversation = new Conversation(run, agent);
    if (run.path === '' && run.task.thread !== undefined) await conversation.#add(await run.perform(threadHistory));
    if (background) await conversation.tell(run.branch('background'), { text: background });
    await conversation.tell(run.branch('input'), { text, images });
    return conversation;
  }

  /** Says something to the model in the user's role. */
  async tell(run: Run, message: Payloads['message.added']): Promise<void> {
    await this.#add([run.recorded('message.added') ?? run.record('message.added', message)]);
  }

  /** The model's next reply. */
  async reply(turn: Run): Promise<Reply> {
    const agent = this.#agent;
    const step = turn.branch('model');
    this.#openEpoch(turn.branch('epoch'), step);

    const { messages } = this.#transcript;
    const event = await callModel(step, agent, {
      prompt: agent.prompt,
      messages,
      outputSchema: agent.output?.jsonSchema,
    });
    this.#transcript.add(event);
    return event.reply;
  }

  /** Gives the model the results of its last reply's calls. */
  addResults(results: readonly Finished[]): Promise<void> {
    return this.#add(results);
  }

  /** Records the prompt before the first request that uses it. A turn that was already taken keeps the one it had. */
  #openEpoch(epoch: Run, modelStep: Run): void {
    const recorded = epoch.recorded('epoch.opened');
    if (recorded) this.#transcript.add(recorded);

    const { id, content } = this.#agent.promptArtifact;
    if (this.#transcript.prompt === id || modelStep.recorded('model.finished')) return;
    this.#transcript.add(epoch.record('epoch.opened', { prompt: epoch.execution.journal.keep(content, id) }));
  }

  async #add(events: readonly StoredEvent[]): Promise<void> {
    for (const event of events) {
      const kept = 'images' in event ? event.images : undefined;
      this.#transcript.add(event, kept && (await loadImages(this.#run, kept)));
    }
  }
}
