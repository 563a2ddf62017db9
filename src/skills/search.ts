import { isJsonObject, type Json } from '../base/json.js';
import { head } from '../base/text.js';
import { checkerOf } from '../gate/schema.js';
import type { Tool } from '../gate/tool.js';
import type { Embeddings } from '../memory/embedders/embeddings.js';
import { SearchIndex } from '../memory/retrieval/search-index.js';

/** Embedding takes time by the word, and a description says what a tool is for at its start. */
const GIST_LENGTH = 600;

/** Ranks tools by what they are called, what they say they do and what they take. */
export function indexTools(tools: Iterable<Tool>, embeddings: Embeddings | undefined): SearchIndex<Tool> {
  const entries = [...tools].map((tool) => {
    const { name, description, input } = tool;
    const { jsonSchema } = checkerOf(input, `the tool "${name}"`);
    const text = [name, name, description, ...wordsOf(jsonSchema)].join('\n');
    return { item: tool, text, gist: head(`${name}: ${description}`, GIST_LENGTH) };
  });
  return new SearchIndex(entries, embeddings);
}

/** The names, descriptions and choices in a schema. */
function wordsOf(schema: Json | undefined): string[] {
  if (!isJsonObject(schema)) return [];
  const { description, enum: choices, properties, items } = schema;
  const own = [description, choices].flat().filter((word) => typeof word === 'string');
  const fields = Object.entries(isJsonObject(properties) ? properties : {});
  return [...own, ...wordsOf(items), ...fields.flatMap(([name, field]) => [name, ...wordsOf(field)])];
}
