import { setImmediate as nextTurn } from 'node:timers/promises';
import { cutAtBlock } from '../gate/excerpt.js';
import { type ToolFailure, toolFailure } from '../gate/tool.js';
import { SearchIndex } from '../memory/retrieval/search-index.js';

const PASSAGE_CHARS = 700;
const MOST_PASSAGES = 4;
/** The best passage scores 1. One far behind it is only more to read. */
const LEAST_SCORE = 0.6;
/** Ranked at a time, so that a huge text does not hold up other tasks. */
const BATCH = 300;

interface Passage {
  handle: string;
  offset: number;
  text: string;
}

/** The passages of some kept texts, by handle, that best match a query, each with the place to read on from. */
export async function findPassages(
  texts: ReadonlyMap<string, string>,
  query: string,
  maxChars: number,
): Promise<string | ToolFailure> {
  const limit = Math.min(Math.max(Math.floor(maxChars / PASSAGE_CHARS), 1), MOST_PASSAGES);
  let passages = [...texts].flatMap(([handle, text]) => passagesOf(handle, text));
  // The best of each batch go on to a final, where the query's rarest words tell them apart.
  while (passages.length > BATCH) {
    const finalists: Passage[] = [];
    for (let from = 0; from < passages.length; from += BATCH) {
      finalists.push(...(await best(passages.slice(from, from + BATCH), query, limit)));
      await nextTurn();
    }
    passages = finalists;
  }

  const found = await best(passages, query, limit);
  if (found.length === 0) {
    return toolFailure('not_found', {
      message: 'No passage matches.',
      hint: 'Try other words, or read from an offset.',
    });
  }
  const place = ({ handle, offset }: Passage): string =>
    texts.size > 1 ? `${handle}, offset ${offset}` : `offset ${offset}`;
  return found.map((passage) => `[${place(passage)}]\n${passage.text.trim()}`).join('\n\n');
}

async function best(passages: Passage[], query: string, limit: number): Promise<Passage[]> {
  const entries = passages.map((item) => ({ item, text: item.text }));
  const ranked = await new SearchIndex(entries).search(query, limit);
  const byWords = ranked.filter(({ score }) => score >= LEAST_SCORE).map(({ item }) => item);
  if (byWords.length > 0) return byWords;
  // Part of an id or of a compound word is no term of its own.
  const exact = query.trim().toLowerCase();
  return passages.filter(({ text }) => text.toLowerCase().includes(exact)).slice(0, limit);
}

function passagesOf(handle: string, whole: string): Passage[] {
  const passages: Passage[] = [];
  for (let offset = 0; offset < whole.length;) {
    const text = cutAtBlock(whole.slice(offset, offset + PASSAGE_CHARS + 1), PASSAGE_CHARS);
    passages.push({ handle, offset, text });
    offset += text.length;
  }
  return passages;
}
