import type { Failure } from '../base/error.js';
import type { JsonObject } from '../base/json.js';
import type { Message, Reply } from '../journal/message.js';

/** A tool as a model sees it. */
export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema of the arguments. */
  parameters: JsonObject;
}

/** The fixed start of every request in an epoch. The same object is passed each time, so it can key a cache. */
export interface Prompt {
  system: string;
  tools: readonly ToolSpec[];
}

/** Sampling settings. Only those that are set are sent. */
export interface Sampling {
  temperature?: number;
  seed?: number;
  maxOutputTokens?: number;
  reasoningEffort?: 'none' | 'minimal' | 'low' | 'medium' | 'high';
}

/** One call to a model. */
export interface ModelRequest {
  prompt: Prompt;
  messages: readonly Message[];
  sampling: Sampling;
  /** JSON Schema that a reply without calls should match. The prompt says so too; a model may also enforce it. */
  outputSchema?: JsonObject;
  /** Whose call this is, for fair queueing. */
  user: string;
  /** To send as the header of that name. */
  traceparent?: string;
  signal: AbortSignal;
  /** Gets the reply's text as it arrives. */
  onText(text: string): void;
  /** Everything given to `onText` so far is void, because the call is starting over. */
  onWithdraw(): void;
  /** An attempt failed. It is made again after `waitMs`, or without that, on the next model. */
  onRetry?(error: Failure, waitMs?: number): void;
}

/** A language model. */
export interface Model {
  /** `provider/name`. */
  readonly id: string;
  /** In tokens, where known. */
  readonly contextWindow?: number;
  /** Rejects with the signal's reason once it aborts, and otherwise only with a `ReachError`. */
  generate(request: ModelRequest): Promise<Reply>;
}
