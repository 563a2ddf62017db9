import { z } from 'zod';
import type { Json, JsonObject } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import type { Memory } from '../../store/memory-store.js';
import type { Run } from '../../task/run.js';
import type { Finder } from '../finder.js';
import { essence, memoryId, userScope } from '../identity.js';
import { RESULT_LENGTH, type Summary, summaryText } from './lessons.js';
import { COMPARE_FACTS, SUMMARISE_TASK } from './prompts.js';
import { mayReplace } from './rivalry.js';

/** What a model is to judge of a finished task. It is stored with the review, which is a task of its own. */
export interface Review {
  /** The agent whose model is asked. */
  agent: string;
  /** The ids of the task's facts, and of older ones on the same subjects. */
  facts?: { fresh: string[]; older: string[] };
  answer?: { text: string; tainted: boolean; summaryId: string; summary: Summary; confidence: number };
}

/** Asks a model for JSON, as the step at `run`'s path. Gives nothing if the reply holds none. */
export type AskModel = (
  run: Run,
  question: { system: string; text: string; schema: JsonObject },
) => Promise<Json | undefined>;

const MOST_CONCLUSIONS = 3;

const comparison = z.object({ replaced: z.array(z.object({ old: z.int(), new: z.int() })) });
const sentences = z.array(z.string()).default([]);
const summarised = z.object({
  summary: z.string().min(1),
  key_decisions: sentences,
  open_tasks: sentences,
  user_preferences: sentences,
  conclusions: z.array(z.object({ text: z.string().min(1), confidence: z.number() })).default([]),
});

interface Reviewing {
  run: Run;
  finder: Finder;
  ask: AskModel;
}

/** Improves what a task left. Each memory is read again before it is changed, so one that was forgotten stays so. */
export async function review(reviewing: Reviewing, { facts, answer }: Review): Promise<Json> {
  return {
    superseded: facts ? await supersede(reviewing, facts) : 0,
    conclusions: answer ? await summarise(reviewing, answer) : 0,
  };
}

/** This call sees the user's words and nothing else, so nothing that the task read can make it drop a fact. */
async function supersede(reviewing: Reviewing, ids: NonNullable<Review['facts']>): Promise<number> {
  const { run, finder } = reviewing;
  const { fresh, older } = await run.step('facts', async () => ({
    fresh: await current(reviewing, ids.fresh),
    older: await current(reviewing, ids.older),
  }));
  if (fresh.length === 0 || older.length === 0) return 0;

  const numbered = (memories: Memory[]): string =>
    memories.map(({ text }, index) => `${index + 1}. ${excerpt(text, RESULT_LENGTH)}`).join('\n');
  const text = `OLD\n${numbered(older)}\n\nNEW\n${numbered(fresh)}`;
  const verdict = await askFor(reviewing, 'compare', COMPARE_FACTS, text, comparison);
  const successors = new Map<string, string>();
  for (const pair of verdict?.replaced ?? []) {
    const [before, after] = [older[pair.old - 1], fresh[pair.new - 1]];
    if (before && after && mayReplace(after.text, before.text)) successors.set(before.id, after.id);
  }

  return run.step('supersede', async () => {
    const replaced = (await current(reviewing, ids.older))
      .filter(({ id, at }) => successors.has(id) && fresh.some((fact) => fact.at >= at))
      .map((memory) => ({ ...memory, supersededBy: successors.get(memory.id) }));
    await finder.put(userScope(run.task.user), replaced);
    return replaced.length;
  });
}

async function summarise(reviewing: Reviewing, answer: NonNullable<Review['answer']>): Promise<number> {
  const { run, finder } = reviewing;
  const { summary: brief, confidence } = answer;
  const text = `Request: ${brief.request}\n\nAnswer:\n${answer.text}`;
  const reply = await askFor(reviewing, 'summarise', SUMMARISE_TASK, text, summarised);
  if (!reply) return 0;

  return run.step('keep', async () => {
    const [noted] = await current(reviewing, [answer.summaryId]);
    if (!noted) return 0;
    // Whoever has vouched for the plain summary meanwhile has not seen what is written here.
    const memory = { ...noted, tainted: noted.tainted || answer.tainted };
    const summary = { ...brief, ...reply, key_decisions: [...brief.key_decisions, ...reply.key_decisions] };
    const conclusions = reply.conclusions
      .filter((conclusion) => conclusion.confidence >= confidence)
      .slice(0, MOST_CONCLUSIONS)
      .map(({ text }): Memory => {
        const id = memoryId(run.task.user, 'conclusion', memory.agent, memory.thread, essence(text));
        return { ...memory, id, kind: 'conclusion', text: excerpt(text, RESULT_LENGTH) };
      });
    await finder.put(userScope(run.task.user), [{ ...memory, text: summaryText(summary) }, ...conclusions]);
    return conclusions.length;
  });
}

async function askFor<T>(
  { run, ask }: Reviewing,
  key: string,
  system: string,
  text: string,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  const reply = await ask(run.branch(key), { system, text, schema: z.toJSONSchema(schema) as JsonObject });
  return schema.safeParse(reply).data;
}

async function current({ run, finder }: Reviewing, ids: string[]): Promise<Memory[]> {
  const pages = await Promise.all(ids.map((id) => finder.store.list(userScope(run.task.user), { id }, 1)));
  return pages.flatMap(({ items }) => items).filter(({ supersededBy }) => !supersededBy);
}
