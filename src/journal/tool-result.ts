import type { Failure } from '../base/error.js';
import type { Json } from '../base/json.js';

/** How a call can end without data. Only `retryable` is ever tried again. */
export type FailureStatus = 'not_found' | 'retryable' | 'fatal' | 'needs_input' | 'denied';

/** How a tool call ended. */
export type ToolResult =
  { status: 'ok'; data: Json; durationMs: number } | { status: FailureStatus; error: Failure; durationMs: number };

/**
 * What a tool can do to the world.
 * `read` changes nothing. `write` changes only the task's workspace. `external` changes something outside or
 * costs money. `dangerous` runs commands, deletes or changes configuration.
 */
export type Effect = 'read' | 'write' | 'external' | 'dangerous';
