import type { Json, JsonObject } from '../../base/json.js';

/** Servers differ in whether they leave a field out or send null. */
type Loose<Shape> = { [Key in keyof Shape]?: Shape[Key] | null };

/** A piece of a tool call. */
export type CallDelta = Loose<{
  index: number;
  id: string;
  function: Loose<{ name: string; arguments: Json }>;
  /** Holds Gemini's thought signature. */
  extra_content: JsonObject;
}>;

/** A piece of a reply. */
export type Delta = Loose<{
  content: string | Loose<{ text: string }>[];
  refusal: string;
  reasoning_content: string;
  reasoning: string;
  reasoning_details: JsonObject[];
  tool_calls: CallDelta[];
}>;

/** Token counts, in the fields of every provider. */
export type ChunkUsage = Loose<{
  prompt_tokens: number;
  completion_tokens: number;
  total_tokens: number;
  prompt_tokens_details: Loose<{ cached_tokens: number; cache_write_tokens: number }>;
  completion_tokens_details: Loose<{ reasoning_tokens: number }>;
  prompt_cache_hit_tokens: number;
  cached_tokens: number;
  cost: number;
}>;

/** One event of a Chat Completions stream, or the whole body from a server that did not stream. */
export type Chunk = Loose<{
  object: string;
  choices: Loose<{ delta: Delta; message: Delta; finish_reason: string; usage: ChunkUsage; error: Json }>[];
  usage: ChunkUsage;
  error: Json;
  base_resp: Loose<{ status_code: number }>;
}>;

/** What a Chat Completions endpoint needs back with a reply. This is stored, as `Reply.replay`. */
export type ChatReplay = {
  /** Where the reasoning came, if not in `reasoning_content`. */
  field?: 'reasoning' | 'reasoning_details' | 'think';
  details?: JsonObject[];
  /** The `extra_content` of each call. */
  extras?: (JsonObject | null)[];
};
