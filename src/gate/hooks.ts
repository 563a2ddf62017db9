import type { Failure } from '../base/error.js';
import type { Json } from '../base/json.js';
import type { TaskInfo } from '../task/run.js';

/** A hook may be async, and may return nothing to leave things as they are. */
// biome-ignore lint/suspicious/noConfusingVoidType: a hook that only observes has no return statement
export type HookResult<Change = never> = Change | void | Promise<Change | void>;

/** Where a hook is being called. */
export interface HookPlace {
  task: TaskInfo;
  agent: string;
  /** The key of the step. */
  path: string;
}

/** Hooks round tool calls. They run inside the step, so not again on a resume. One that throws fails the task. */
export interface ToolHooks {
  /** Runs before validation and approval, so a person approves the arguments that it gives. */
  beforeTool?(call: HookPlace & { name: string; args: Json }): HookResult<{ args: Json } | { deny: string }>;
  /** Runs before the result is recorded or shown to the model. It may replace the data of a successful call. */
  afterTool?(
    call: HookPlace & { name: string; args: Json; status: string; data?: unknown; error?: Failure },
  ): HookResult<{ data: unknown }>;
  /** Hears of each tool call that fails for good, with its `tool`, and of each task that fails. */
  onError?(failed: HookPlace & { failure: Failure; tool?: string }): HookResult;
}
