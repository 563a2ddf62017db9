import type { Json } from '../base/json.js';
import type { Effect, ToolResult } from '../journal/tool-result.js';
import { askQuestion } from '../task/ask.js';
import type { Run } from '../task/run.js';
import type { Call, Grant } from './call.js';
import { handleOf } from './excerpt.js';
import { isTainted } from './taint.js';
import { type ToolContext, toolFailure } from './tool.js';

/** Makes a call through the gate on behalf of a running tool. */
export type NestedCall = (run: Run, name: string, args: Json) => Promise<ToolResult>;

/** One try at a call, as its tool sees it. Its members are bound, so that a tool may destructure them. */
export class Attempt implements ToolContext {
  readonly user: string;
  readonly agent: string;
  readonly taskId: string;
  readonly thread?: string;
  readonly context?: Json;
  readonly workspace: string;
  readonly project?: string;
  readonly effect: Effect;
  readonly grant: Grant;
  readonly secrets = {};
  readonly run: Run;

  readonly #nested: NestedCall;
  #controller: AbortController | undefined;
  #calls = 0;
  #questions = 0;

  constructor(run: Run, { caller, effect, grant }: Call, nested: NestedCall) {
    this.user = caller.user;
    this.agent = caller.agent;
    this.taskId = caller.taskId;
    this.thread = caller.thread;
    this.context = caller.context;
    this.workspace = caller.workspace;
    this.project = caller.project;
    this.effect = effect;
    this.grant = grant;
    this.run = run;
    this.#nested = nested;
  }

  /** Made on first use: many tools never look at it, and it is the costliest part of a call. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get idempotencyKey(): string {
    return `${this.taskId}/${this.run.path}`;
  }

  readonly call = (name: string, args: Json): Promise<ToolResult> =>
    this.#nested(this.run.branch(`nested/${this.#calls++}`), name, args);

  readonly step = <T extends Json>(key: string, work: () => T | Promise<T>): Promise<T> =>
    this.run.step(`step/${key}`, work);

  readonly keep = (text: string): string => handleOf(this.run.keep(text));

  readonly ask = async (question: string): Promise<string> => {
    if (this.run.task.call) throw toolFailure('needs_input', { message: question });
    return askQuestion(this.run.branch(`question/${this.#questions++}`), question);
  };

  readonly saveForUndo = async (state: Json, content?: Uint8Array): Promise<void> => {
    const { run } = this;
    if (run.recorded('undo.saved')) return;
    run.record('undo.saved', { state, content: content && run.keep(Buffer.from(content).toString('base64')) });
    await run.committed();
  };

  readonly mayWrite = async (resource: string): Promise<void> => {
    if (await isTainted(this.run)) await this.run.execution.store.resources.taint([resource]);
  };

  /** @internal */
  abort(reason: unknown): void {
    this.#controller ??= new AbortController();
    this.#controller.abort(reason);
  }
}
