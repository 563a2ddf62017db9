import { z } from 'zod';
import type { Grant } from '../gate/call.js';
import { type Assessment, type Caller, defineTool, type Tool } from '../gate/tool.js';
import type { Memory } from '../store/memory-store.js';
import type { Run } from '../task/run.js';
import type { PageReader } from './knowledge/ingest.js';
import type { Shelved } from './knowledge/shelf.js';
import { memoriesText, passagesText } from './recall.js';
import type { MemoryServices, Reader } from './services.js';

/** What the tools need from the runtime. */
export interface MemoryToolServices {
  open(): Promise<MemoryServices>;
  /** The collections that an agent names. A direct call has no agent, and so no such list. */
  collectionsOf(agent: string): readonly string[] | undefined;
  readerOf(run: Run, grant: Grant): Reader;
  pageReaderOf(caller: Caller): PageReader;
}

type Recalled = Pick<Memory, 'kind' | 'text' | 'at' | 'source' | 'tainted'>;

const DEFAULT_COUNT = 5;
const TIMEOUT_MS = 60_000;

const lookup = z.object({ query: z.string().min(1), limit: z.int().min(1).max(20).optional() });

/** The names of the tools that come with an agent's `memory` and `knowledge`. */
export function memoryToolsOf({ memory, knowledge }: { memory: unknown; knowledge: readonly string[] }): string[] {
  return [...(memory ? ['recall'] : []), ...(knowledge.length > 0 ? ['search_knowledge'] : [])];
}

/** Makes `recall`, which an agent with `memory` holds. */
export function recallTool({ open, readerOf }: MemoryToolServices): Tool {
  return defineTool({
    name: 'recall',
    description: 'Search what this user said and what was done in earlier conversations.',
    input: lookup,
    seldom: ['limit'],
    effect: 'read',
    // Each memory is labelled for itself: a tainted one taints the task, and only the user's words vouch for anything.
    trusted: true,
    echoes: true,
    async run({ query, limit = DEFAULT_COUNT }, context): Promise<Recalled[]> {
      const found = await (await open()).recall(context.run, readerOf(context.run, context.grant), query, limit);
      return found.map(({ kind, text, at, source, tainted }) => ({ kind, text, at, source, tainted }));
    },
    toText: (memories) => (memories.length > 0 ? memoriesText(memories) : 'Nothing is remembered about that.'),
  });
}

/** Makes `search_knowledge`, which an agent with `knowledge` holds. */
export function searchKnowledgeTool({ open, readerOf }: MemoryToolServices): Tool {
  return defineTool({
    name: 'search_knowledge',
    description: 'Search the documents that you have been given. Name the source of what you use.',
    input: lookup,
    seldom: ['limit'],
    effect: 'read',
    async run({ query, limit = DEFAULT_COUNT }, context): Promise<{ text: string; source: string }[]> {
      const passages = await (await open()).consult(readerOf(context.run, context.grant), query, limit);
      return passages.map(({ text, source }) => ({ text, source }));
    },
    toText: (passages) => passagesText(passages) || 'No passage matches.',
  });
}

/** Makes `save_to_knowledge`, which an agent holds only if it names it. */
export function saveToKnowledgeTool({ open, collectionsOf, pageReaderOf }: MemoryToolServices): Tool {
  return defineTool({
    name: 'save_to_knowledge',
    description: 'Save a web page into a knowledge collection, for everyone who reads that collection.',
    input: z.object({ url: z.url({ protocol: /^https?$/ }), collection: z.string().min(1) }),
    effect: 'external',
    idempotent: true,
    timeoutMs: TIMEOUT_MS,
    async assess({ url, collection }, caller): Promise<Assessment> {
      const all = await (await open()).catalogue.collections();
      // As for reading: an agent that works for others holds no more than any of them that names collections.
      const leaders = (caller.parents ?? []).map(collectionsOf).filter((named) => named?.length);
      const limits = [collectionsOf(caller.agent), ...leaders];
      const held = all.filter(({ name }) => limits.every((named) => named?.includes(name) ?? true));
      const target = held.find(({ name }) => name === collection);
      const reason = `It adds a page to the collection "${collection}".`;
      if (target) return { url, domain: target.domain ?? undefined, reason };
      const hint = `The collections that you hold: ${held.map(({ name }) => name).join(', ') || 'none'}.`;
      return { refusal: { code: 'unknown_collection', message: `You hold no collection "${collection}".`, hint } };
    },
    async run({ url, collection }, context): Promise<Shelved> {
      return (await open()).knowledge.savePage(collection, url, pageReaderOf(context), context.signal);
    },
  });
}
