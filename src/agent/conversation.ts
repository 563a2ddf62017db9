import { ReachError } from '../base/error.js';
import type { Finished } from '../gate/gate.js';
import type { Payloads, StoredEvent } from '../journal/events.js';
import type { Image, Reply } from '../journal/message.js';
import { loadImages } from '../task/images.js';
import type { Run } from '../task/run.js';
import type { Agent } from './agent.js';
import { compact } from './compaction.js';
import { threadHistory } from './history.js';
import { shownAgent } from './lean-prompt.js';
import { callModel } from './model-call.js';
import { Transcript } from './transcript.js';
import { whereToCut } from './window.js';

const OVERFLOW_RETRIES = 2;

/** What an agent is asked. */
export interface AgentInput {
  text: string;
  images?: Image[];
  /** Told to the model just before the text, such as what was recalled from memory. */
  background?: string;
  /** Whether it goes on from the thread's earlier tasks. Unless stated, only the task's own agent does. */
  history?: boolean;
  /** It works for another agent, so its text is neither streamed nor the task's output. */
  aside?: true;
}

/** One agent's exchange with its model. Everything in it is recorded first, and then added to the transcript. */
export class Conversation {
  readonly #run: Run;
  readonly #agent: Agent;
  readonly #input: AgentInput;
  readonly #transcript = new Transcript();

  private constructor(run: Run, agent: Agent, input: AgentInput) {
    this.#input = input;
    this.#run = run;
    this.#agent = agent;
  }

  static async open(run: Run, agent: Agent, input: AgentInput): Promise<Conversation> {
    const { text, images, background, history = run.path === '' } = input;
    const conversation = new Conversation(run, agent, input);
    const continues = (history && (run.task.thread ?? run.task.conversation) !== undefined) || undefined;
    if (continues) await conversation.#add(await run.perform((step) => historyOf(step, agent)));
    if (background) await conversation.tell(run.branch('background'), { text: background });
    await conversation.tell(run.branch('input'), { text, images, continues });
    return conversation;
  }

  /** Says something to the model in the user's role. */
  async tell(run: Run, message: Payloads['message.added']): Promise<void> {
    const event = run.recordOnce('message.added', message);
    run.execution.replay?.compare(event, 'message', event.text, message.text);
    await this.#add([event]);
  }

  /** The model's next reply. If the provider finds the request too long, it is made shorter and sent again. */
  async reply(turn: Run): Promise<Reply> {
    let overflow: ReachError | undefined;
    for (let attempt = 0; attempt <= OVERFLOW_RETRIES; attempt++) {
      const run = attempt === 0 ? turn : turn.branch(`again/${attempt}`);
      const compacted = await this.#openEpoch(run, attempt);
      if (overflow && !compacted) break;

      try {
        const { messages } = this.#transcript;
        const agent = shownAgent(this.#agent, this.#transcript);
        const question = { prompt: agent.prompt, messages, outputSchema: agent.output?.jsonSchema };
        const event = await callModel(run.branch('model'), agent, {
          ...question,
          aside: this.#input.aside,
          folded: true,
        });
        run.execution.replay?.compareKept(event, 'prompt', this.#transcript.prompt, agent.promptArtifact.content);
        this.#transcript.add(event);
        return event.reply;
      } catch (error) {
        if (!(error instanceof ReachError) || error.code !== 'context_overflow') throw error;
        overflow = error;
      }
    }
    throw overflow;
  }

  /** Gives the model the results of its last reply's calls. */
  addResults(results: readonly Finished[]): Promise<void> {
    return this.#add(results);
  }

  /** Opens an epoch before a request if the prompt has changed or the window is full. Tells whether it compacted. */
  async #openEpoch(run: Run, overflows: number): Promise<boolean> {
    const epoch = run.branch('epoch');
    const opened = run.execution.journal.at(epoch.path) ?? [];
    const hasCompacted = opened.some((event) => event.type === 'epoch.opened' && event.compaction);
    if (opened.length > 0) await this.#add([...opened]);
    // A request that was already sent keeps the epoch that it had.
    const model = run.branch('model');
    if (model.recorded('model.finished') ?? model.recorded('step.failed')) return hasCompacted;

    const agent = this.#agent;
    const cut = hasCompacted ? undefined : whereToCut(agent, this.#transcript, overflows);
    const compacted = cut && (await compact(run, agent, this.#input, this.#transcript, cut));
    // A summary says how to read the turns that it replaces, which is a cue.
    const { id, content } = (compacted ? agent : shownAgent(agent, this.#transcript)).promptArtifact;
    if (compacted || this.#transcript.prompt !== id) {
      const prompt = run.execution.journal.keep(content, id);
      await this.#add([epoch.record('epoch.opened', { prompt, ...compacted })]);
    }
    return hasCompacted || compacted !== undefined;
  }

  async #add(events: readonly StoredEvent[]): Promise<void> {
    for (const event of events) {
      const kept = 'images' in event ? event.images : undefined;
      this.#transcript.add(event, kept && (await loadImages(this.#run, kept)));
    }
  }
}

async function historyOf(run: Run, agent: Agent): Promise<StoredEvent[]> {
  await run.committed();
  return threadHistory(run.execution.store, { ...run.task, at: run.events[0]?.at ?? 0 }, agent.context.threadTtl);
}
