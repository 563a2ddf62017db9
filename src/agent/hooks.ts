import type { HookPlace, HookResult, ToolHooks } from '../gate/hooks.js';
import type { Message, Reply } from '../journal/message.js';
import type { Prompt } from '../models/model.js';

/** Your code at each point of a task. A hook runs inside a step, so not again on a resume. Throw to fail the task. */
export interface Hooks extends ToolHooks {
  /** May replace the input. */
  beforeTask?(place: HookPlace): HookResult<{ input: string }>;
  /** Sees each request. It cannot change it: a request is a fold over the journal. */
  beforeModel?(call: HookPlace & { prompt: Prompt; messages: readonly Message[] }): HookResult;
  /** May replace a reply before it is recorded or acted on. With this hook, text is held back until it has run. */
  afterModel?(call: HookPlace & { reply: Reply }): HookResult<{ reply: Reply }>;
}
