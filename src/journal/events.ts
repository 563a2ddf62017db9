import type { Failure } from '../base/error.js';
import type { Json, JsonObject } from '../base/json.js';
import type { Image, Reply } from './message.js';
import type { Approval, Ending, Pending, Question, Submission, Usage } from './task.js';
import type { TeamPayloads } from './team-events.js';
import type { Effect, ToolResult } from './tool-result.js';

/** Old turns making way: `text` takes the place of all but the last `kept` messages. */
export interface Compaction {
  text: string;
  kept: number;
  /** The handle of an artifact with the whole of what was dropped. */
  archive: string;
  /** Absent if the summariser failed. */
  summary?: Summary;
}

/** What a model makes of old turns. */
export interface Summary {
  summary: string;
  key_decisions: string[];
  open_tasks: string[];
  user_preferences: string[];
}

/** The payload of each type of stored event. This is a stored format: add to it, and never change a meaning. */
export interface Payloads extends TeamPayloads {
  'task.submitted': Submission;
  /** Once for each run of the task, so again after every resume. */
  'task.started': Record<never, never>;
  'task.waiting': { pending: Pending[]; output: string; usage: Usage };
  /** The runtime closed, leaving the task to be resumed. */
  'task.interrupted': Record<never, never>;
  'task.finished': Ending & { usage: Usage; tainted?: true };

  /** `digest` is of the step's input, where it stated one. */
  'step.finished': { value: Json; digest?: string };
  'step.failed': { failure: Failure };

  /** From here on, requests start with the prompt kept in this artifact. `images` go with the compaction's text. */
  'epoch.opened': { prompt: string; compaction?: Compaction; images?: Image[] };
  /**
   * Text given to the model in the user's role: the input, a correction, a warning.
   * An input that `continues` follows the thread's earlier tasks.
   */
  'message.added': { text: string; images?: Image[]; continues?: true };
  /** An `aside` is the runtime's own use of a model, such as a summary: its text is neither streamed nor output. */
  'model.finished': {
    reply: Reply;
    durationMs: number;
    aside?: true;
    sampling?: JsonObject;
    /** An artifact with the prompt and messages of a call that is no turn of a conversation. */
    request?: string;
  };

  /** The gate let the call through. For any effect but `read`, this is on disk before the tool runs. */
  'tool.started': {
    name: string;
    args: Json;
    effect: Effect;
    /** The calling agent, where it is not the task's own. */
    agent?: string;
    url?: string;
    copied?: true;
    /** The rule that let the call run unasked. */
    rule?: string;
    /** The version of each resource just before the call. */
    versions?: Record<string, string>;
  };
  /** What undoing the call takes. `content` is an artifact, in base64. */
  'undo.saved': { state: Json; content?: string };
  /** A model call failed. It is sent again after `waitMs`, or without that, to the next model. */
  'model.retried': { error: Failure; waitMs?: number };
  'tool.retried': { name: string; error: Failure; waitMs: number };
  'tool.finished': {
    name: string;
    status: ToolResult['status'];
    durationMs: number;
    /** The arguments of a call that never started. */
    args?: Json;
    /** The data of an `ok` result, unless it is big enough to be `kept`. */
    data?: Json;
    kept?: { artifact: string; as: 'text' | 'json' };
    error?: Failure;
    /** What the model reads, where that is not simply the data. */
    text?: string;
    images?: Image[];
    /** An outsider may have written some of the result. */
    untrusted?: true;
    /** Some of the result reads like instructions to a model. */
    suspicious?: true;
    /** A model may have written some of the result, so it vouches for nothing. */
    echo?: true;
    /** The artifacts that the tool itself stored. */
    artifacts?: string[];
    /** The version of each resource as the call left it. */
    versions?: Record<string, string>;
    /** The calling agent of a call that never started, where it is not the task's own. */
    agent?: string;
    /** This call was the fallback of one that failed. */
    insteadOf?: { name: string; error: Failure };
  };

  /** Something other than a tool's result has brought untrusted text into the task. */
  'taint.added': { source: string };
  /** Text that the user or the operator wrote, brought into the task from elsewhere, such as from memory. */
  'trust.added': { text: string };
  /** Something unusual. With `pause`, the task's next call waits for a person. */
  'alert.raised': { kind: 'injection' | 'denials' | 'entropy' | 'afterHours'; message: string; pause?: true };

  'approval.requested': Omit<Approval, 'kind'>;
  'approval.answered': { id: string; decision: 'approve' | 'deny'; reason?: string; expired?: true; by: string };
  'question.asked': Omit<Question, 'kind'>;
  'question.answered': { id: string; text: string; by: string };
}

/** The name of a type of stored event. */
export type EventType = keyof Payloads;

/**
 * An entry in a task's journal. `seq` counts from 1, and `path` is the key of the step that it belongs to.
 * One that is `copied` happened in the task that this one was forked from.
 */
export type StoredEvent<T extends EventType = EventType> = {
  [K in T]: { type: K; seq: number; at: number; path: string; copied?: true } & Payloads[K];
}[T];

/** A piece of a reply, as it arrives. Never stored: a late subscriber gets each whole reply as one delta. */
interface TextDelta {
  type: 'text.delta';
  path: string;
  text: string;
}

/** The deltas so far at this path are void, because the model call is starting over. */
interface TextWithdrawn {
  type: 'text.withdrawn';
  path: string;
}

/** What `task.events()` yields. */
export type TaskEvent = StoredEvent | TextDelta | TextWithdrawn;

/** Puts an event together from its stored columns and its payload. */
export function eventOf<T extends EventType>(
  { type, seq, at, path }: { type: T; seq: number; at: number; path: string },
  payload: Payloads[T],
): StoredEvent<T> {
  return { type, seq, at, path, ...payload } as StoredEvent<T>;
}
