import type { Json } from '../base/json.js';

/** An image for a model: an `https:` URL, or a `data:` URL holding its bytes. */
export interface Image {
  url: string;
}

/** A call as the model wrote it. */
export interface ToolCall {
  /** The provider's id. It may repeat across turns, so it is only ever sent back, never used as a key. */
  id: string;
  /** The tool's name as declared, with any alias for the wire already undone. */
  name: string;
  /** Unparsed, and possibly malformed or cut off. */
  arguments: string;
}

/** What one model call used. `inputTokens` includes the cached ones, `outputTokens` the reasoning ones. */
export interface ModelUsage {
  inputTokens: number;
  outputTokens: number;
  cachedTokens?: number;
  reasoningTokens?: number;
  /** US dollars. Absent when the price is unknown. */
  cost?: number;
  /** The provider reported nothing, so the counts are our estimate. */
  estimated?: true;
}

/** A model's whole reply. It is stored as it is, and sent back as an assistant message. */
export interface Reply {
  /** The model that answered, as `provider/name`. */
  model: string;
  text: string;
  calls: ToolCall[];
  /** The output cap ended the reply, so its last call, if any, must not run. */
  cut?: true;
  reasoning?: string;
  /** Whatever else this model needs back on later turns, such as signed reasoning. Opaque to everyone else. */
  replay?: Json;
  usage: ModelUsage;
}

/**
 * One turn of a conversation, in a form that belongs to no provider. An assistant message with calls is always
 * followed by one tool message for each call, in the same order. Messages are never changed once made.
 */
export type Message =
  | { role: 'user'; text: string; images?: Image[] }
  | { role: 'assistant'; reply: Reply }
  | { role: 'tool'; call: ToolCall; text: string; failed: boolean; images?: Image[] };
