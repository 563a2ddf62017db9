import { within } from '../base/within.js';
import { taint, trust } from '../gate/taint.js';
import type { MemoryStore } from '../store/memory-store.js';
import type { SqliteDatabase } from '../store/sqlite/database.js';
import { SqliteMemories } from '../store/sqlite/memories.js';
import type { Store } from '../store/store.js';
import type { Run } from '../task/run.js';
import type { AgentMemory } from './config.js';
import type { Embeddings } from './embedders/embeddings.js';
import { Finder, type Found } from './finder.js';
import { userScope } from './identity.js';
import { Catalogue, type Collection } from './knowledge/catalogue.js';
import type { PageReader } from './knowledge/ingest.js';
import { Knowledge, type Passage } from './knowledge/knowledge.js';
import type { Order } from './learning/backlog.js';
import { Learner, type Tutor } from './learning/learner.js';
import { Memories } from './memories.js';
import { marked, memoriesText, passagesText, worthTelling } from './recall.js';

/** What memory and knowledge need from the runtime. */
export interface MemoryHost extends Tutor {
  store: Store;
  memoryStore: MemoryStore | undefined;
  embeddings: Embeddings | undefined;
  readPage: PageReader;
}

/** An agent, as far as memory and knowledge go. */
export interface Reader {
  memory: AgentMemory | undefined;
  /** Which of the user's memories it works with. */
  within: Order['within'];
  /** Seconds of silence after which its threads start afresh. */
  threadTtl: number | undefined;
  /** Whether both the agent and the task's user may read a collection. */
  reads(collection: Collection): boolean;
}

/** Enough that the few to be told are among them after the rest have been passed over. */
const CONSIDERED = 30;
/** For a user's own embedder or store that does not stop when told. */
const CLOSING_MS = 1_000;
const PASSAGES_AT_START = 3;
const DEFAULT_CONFIDENCE = 0.8;

/** Memory and knowledge, put together. This file and all behind it load when one of them is first used. */
export class MemoryServices {
  readonly finder: Finder;
  readonly catalogue: Catalogue;
  readonly memories: Memories;
  readonly knowledge: Knowledge;
  readonly learner: Learner;
  readonly #embedded: SqliteMemories;

  constructor(host: MemoryHost) {
    const { database, cluster } = host.store;
    this.#embedded = new SqliteMemories(database as SqliteDatabase);
    this.finder = new Finder(host.memoryStore ?? cluster?.memories ?? this.#embedded, host.embeddings);
    this.catalogue = new Catalogue(host.store);
    this.learner = new Learner(host.store, this.finder, host);
    this.memories = new Memories(this.finder);
    this.knowledge = new Knowledge(this.catalogue, this.finder, host.readPage);
  }

  /** Sees to it that a task is learned from once it has ended, if its agent writes memories. */
  async enrol(run: Run, reader: Reader): Promise<void> {
    const { write = true, confidence = DEFAULT_CONFIDENCE } = reader.memory ?? { write: false };
    if (write) await this.learner.expect(run.task.id, { within: reader.within, confidence });
  }

  /** What a task should know at its start, marked as data. Call it inside a step. */
  async brief(run: Run, reader: Reader, input: string): Promise<string | undefined> {
    const [found, passages] = await Promise.all([
      reader.memory ? this.#recall(run, reader, input, CONSIDERED) : [],
      this.consult(reader, input, PASSAGES_AT_START),
    ]);
    const heldSince = Date.now() - (reader.threadTtl ?? Number.POSITIVE_INFINITY) * 1000;
    const memories = worthTelling(found, { input, thread: run.task.thread }, heldSince);
    const related = passages.filter((passage) => passage.related);
    const parts = [
      memories.length > 0 && memoriesText(memories),
      related.length > 0 && marked(passagesText(related), 'knowledge', true),
    ];
    label(run.branch('memory'), memories);
    if (related.length > 0) taint(run.branch('knowledge'), 'knowledge');
    return parts.filter(Boolean).join('\n') || undefined;
  }

  /** The memories that a task may see. Whose they are comes from the task alone. Call it inside a step. */
  async recall(run: Run, reader: Reader, query: string, limit: number): Promise<Found[]> {
    const found = await this.#recall(run, reader, query, limit);
    // A tainted memory costs the task its trust, which a mere guess is not worth.
    const wanted = found.filter(({ tainted, related }, place) => !tainted || related || place === 0);
    label(run, wanted);
    return wanted;
  }

  /** The best passages of the collections that a reader may read. */
  async consult({ reads }: Reader, query: string, limit: number): Promise<Passage[]> {
    const collections = (await this.catalogue.collections()).filter(reads);
    return this.knowledge.find(collections, { query, limit, hurried: true });
  }

  /** Call it once the embedder and the scheduler have closed, which ends whatever is under way. */
  async close(): Promise<void> {
    await within(CLOSING_MS, Promise.all([this.learner.idle(), this.finder.idle()]));
    await this.#embedded.close();
  }

  async #recall(run: Run, reader: Reader, query: string, limit: number): Promise<Found[]> {
    await this.learner.noted();
    const lookup = { query, limit, filter: reader.within, hurried: true };
    return (await this.finder.search([userScope(run.task.user)], lookup)).found;
  }
}

/** Tells the gate how far memories can be trusted, before a model sees them. */
function label(run: Run, memories: Found[]): void {
  if (memories.some(({ tainted }) => tainted)) taint(run, 'memory');
  const own = memories.filter(({ kind, tainted }) => !tainted && (kind === 'fact' || kind === 'note'));
  if (own.length > 0) trust(run, own.map(({ text }) => text).join('\n'));
}
