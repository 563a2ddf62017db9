import type { Knowledge } from '../../memory/knowledge/knowledge.js';
import type { Memories } from '../../memory/memories.js';
import type { Parts } from '../wiring/parts.js';
import type { Check } from './doctor.js';

const MEMORY_CALLS = ['add', 'search', 'list', 'confirm', 'forget', 'export', 'import'] as const;
const KNOWLEDGE_CALLS = ['add', 'search', 'list', 'remove'] as const;

/** `reach.memory`. */
export type MemoryApi = Pick<Memories, (typeof MEMORY_CALLS)[number]>;

/** `reach.knowledge`. */
export type KnowledgeApi = Pick<Knowledge, (typeof KNOWLEDGE_CALLS)[number]>;

/** Each call sees what the tasks that have ended left. */
export function memoryApi({ memory }: Parts): MemoryApi {
  return loadedOnCall(MEMORY_CALLS, async () => {
    const { learner, memories } = await memory.open();
    await learner.noted();
    return memories;
  });
}

/** These calls are the operator's, and no data domain limits them. */
export function knowledgeApi({ memory }: Parts): KnowledgeApi {
  return loadedOnCall(KNOWLEDGE_CALLS, async () => (await memory.open()).knowledge);
}

/** Says how memory, knowledge and tools are searched. */
export async function checkEmbedder({ memory, config }: Parts): Promise<Omit<Check, 'name'>> {
  const embeddings = await memory.embeddings();
  if (!embeddings) {
    const detail = 'None, so memory and knowledge are searched by keywords alone.';
    const hint =
      'To search by meaning too, set `embedder` to `local` or to a hosted model such as openai/text-embedding-3-small.';
    return config.embedder === 'none' ? { status: 'ok', detail } : { status: 'warn', detail, hint };
  }
  return { status: 'ok', detail: `${embeddings.id}${embeddings.ready ? '' : ' (downloaded on first use)'}` };
}

/** Finds the collections that an agent names and nobody has made, which would just never be found in. */
export async function checkKnowledge(parts: Parts): Promise<Omit<Check, 'name'>> {
  const made = (await knowledgeApi(parts).list()).map(({ name }) => name);
  const named = [...parts.agents.configs.values()].flatMap(({ knowledge }) => knowledge);
  const missing = named.find((name) => !made.includes(name));
  if (missing === undefined) return { status: 'ok', detail: made.join(', ') || 'No collections.' };
  const hint = `Make it with \`reach knowledge add PATH --collection ${missing}\`, or correct the name.`;
  return { status: 'warn', detail: `An agent names the collection "${missing}", which does not exist.`, hint };
}

type Calls<Name extends string> = Record<Name, (...args: never[]) => Promise<unknown>>;

/** An object with some of the methods of one that is not loaded until a method is called. */
function loadedOnCall<Name extends string, Target extends Calls<Name>>(
  names: readonly Name[],
  load: () => Promise<Target>,
): Pick<Target, Name> {
  const forward =
    (name: Name) =>
    async (...args: never[]): Promise<unknown> =>
      (await load())[name](...args);
  return Object.fromEntries(names.map((name) => [name, forward(name)])) as Pick<Target, Name>;
}
