import type { AgentInput } from '../../agent/conversation.js';
import { runtimeClosed } from '../../base/error.js';
import { within } from '../../base/within.js';
import { agentsOf, type Grant } from '../../gate/call.js';
import type { Caller, Tool } from '../../gate/tool.js';
import { isFinal, type Task } from '../../journal/task.js';
import type { Embeddings } from '../../memory/embedders/embeddings.js';
import type { PageReader } from '../../memory/knowledge/ingest.js';
import { RECALL_STEP } from '../../memory/recall.js';
import type { MemoryServices, Reader } from '../../memory/services.js';
import { recallTool, saveToKnowledgeTool, searchKnowledgeTool } from '../../memory/tools.js';
import type { Network } from '../../sandbox/network/network.js';
import type { Run } from '../../task/run.js';
import { tutorOf } from '../tasks/memory-review.js';
import type { Parts } from './parts.js';

/** How long closing waits for reviews. One that takes longer is resumed by the next runtime. */
const REVIEW_GRACE_MS = 2_000;

/** Memory and knowledge as a runtime holds them. Nothing behind this loads until something uses one of them. */
export class MemoryPart {
  readonly tools: Tool[];
  readonly #parts: Parts;
  #embeddings: Promise<Embeddings | undefined> | undefined;
  #services: Promise<MemoryServices> | undefined;
  #swept = false;
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    const services = {
      open: (): Promise<MemoryServices> => this.open(),
      collectionsOf: (agent: string): readonly string[] | undefined => parts.agents.configs.get(agent)?.knowledge,
      readerOf: (run: Run, grant: Grant): Reader => this.#readerOf(run, grant),
      pageReaderOf: (caller: Caller): PageReader => pageReader(parts.networkOf(caller)),
    };
    this.tools = [recallTool(services), searchKnowledgeTool(services), saveToKnowledgeTool(services)];
  }

  /** The runtime's one embedder, or nothing if search is by keywords. */
  async embeddings(): Promise<Embeddings | undefined> {
    if (this.#closed) throw runtimeClosed();
    const { config, store } = this.#parts;
    this.#embeddings ??= import('../../memory/embedders/open.js').then(({ openEmbeddings }) =>
      openEmbeddings(config, store.database),
    );
    return this.#embeddings;
  }

  async open(): Promise<MemoryServices> {
    if (this.#closed) throw runtimeClosed();
    this.#services ??= this.#load();
    return this.#services;
  }

  /** A task's input as its model is to get it: with its speaker, and after what is recalled for it. */
  async inputFor(run: Run, said: string): Promise<AgentInput> {
    const { agent, speaker, images, history } = run.task;
    const { memory, knowledge, pattern, workflow } = this.#parts.agents.configOf(agent);
    const recalled = memory || knowledge.length > 0 ? await this.#recall(run, said, !workflow) : undefined;
    const background = history && recalled ? `${history}\n\n${recalled}` : (history ?? recalled);
    // A workflow may take its input for data, and a pattern has no one conversation to put the background in.
    if (workflow) return { text: said, images };
    const text = speaker === undefined ? said : `${speaker}: ${said}`;
    return pattern && background ? { text: `${background}\n\n${text}`, images } : { text, images, background };
  }

  /** Starts learning from a task that has ended. */
  async onStopped({ id, agent, status }: Task): Promise<void> {
    if (!isFinal(status) || !this.#parts.agents.configs.get(agent)?.memory) return;
    const services = await this.open().catch(() => undefined);
    if (services) this.#learn(services, id);
  }

  /** Gives reviews a moment to finish, before the scheduler closes. */
  async settle(): Promise<void> {
    const services = await this.#services?.catch(() => undefined);
    if (services) await within(REVIEW_GRACE_MS, services.learner.idle());
  }

  async close(): Promise<void> {
    this.#closed = true;
    await (await this.#embeddings?.catch(() => undefined))?.close();
    await (await this.#services?.catch(() => undefined))?.close();
  }

  async #recall(run: Run, said: string, wanted: boolean): Promise<string | undefined> {
    const { agents, secrets } = this.#parts;
    const { agent, model, input } = run.task;
    const { text } = await run.step(RECALL_STEP, async (step) => {
      const services = await this.open();
      const reader = this.#readerOf(step, { agent, tools: new Map() });
      await services.enrol(step, reader);
      const text = wanted ? await services.brief(step, reader, said) : undefined;
      // A local model does one thing at a time, so old reviews wait until the task is over.
      const sweeps = reader.memory && !this.#swept && !agents.get(agent, model).model.id.startsWith('local');
      if (sweeps) this.#learn(services);
      return { text: text && secrets.redact(text), input: said === input ? undefined : said };
    });
    return text;
  }

  /** The first time, this also takes up the learning that earlier runtimes left undone. */
  #learn({ learner }: MemoryServices, task?: string): void {
    learner.learn(this.#swept ? task : undefined);
    this.#swept = true;
  }

  async #load(): Promise<MemoryServices> {
    const { config, store, network } = this.#parts;
    const [{ MemoryServices }, embeddings] = await Promise.all([import('../../memory/services.js'), this.embeddings()]);
    const host = { store, memoryStore: config.memoryStore, embeddings, readPage: pageReader(network) };
    return new MemoryServices({ ...host, ...tutorOf(this.#parts) });
  }

  /** An agent that works for others sees no more than any of them that states a scope or collections. */
  #readerOf({ task }: Run, grant: Grant): Reader {
    const { agents, gate } = this.#parts;
    const chain = agentsOf(grant).flatMap((agent) => {
      const { memory, knowledge } = agents.configs.get(agent) ?? {};
      return knowledge ? { agent, knowledge, memory: memory === true ? {} : memory || undefined } : [];
    });
    const named = (name: string): boolean =>
      chain.every(
        ({ agent, knowledge }) => knowledge.includes(name) || (knowledge.length === 0 && agent !== grant.agent),
      );
    return {
      memory: chain.at(-1)?.memory,
      threadTtl: agents.configs.get(grant.agent)?.context.threadTtl,
      within: {
        agent: chain.find(({ memory }) => memory?.scope === 'agent')?.agent,
        // No thread has an empty name, so a task without one shares nothing at this scope.
        thread: chain.some(({ memory }) => memory?.scope === 'thread') ? (task.thread ?? '') : undefined,
      },
      reads: ({ name, domain }): boolean =>
        named(name) && (domain === null || gate.policy.holdsDomain(task, grant, domain)),
    };
  }
}

function pageReader(network: Network): PageReader {
  return async (url, signal) => (await import('../../tools/web/read-page.js')).readPage(network, url, signal);
}
