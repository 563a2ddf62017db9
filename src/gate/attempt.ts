import { failureOf, ReachError } from '../base/error.js';
import type { Json } from '../base/json.js';
import type { Effect, ToolResult } from '../journal/tool-result.js';
import { askQuestion } from '../task/ask.js';
import type { Run } from '../task/run.js';
import type { Cleared, Grant } from './call.js';
import { handleOf } from './excerpt.js';
import type { Secrets } from './secrets.js';
import { isTainted } from './taint.js';
import { type ToolContext, ToolFailure, toolFailure } from './tool.js';

/** The code and hint for a tool's error that is not one of ours. */
export const THREW = { code: 'tool_error', hint: 'Try other arguments or another way.' };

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
  readonly parents?: readonly string[];
  readonly secrets: ToolContext['secrets'];
  readonly sandbox: ToolContext['sandbox'];
  readonly run: Run;

  readonly #call: Cleared;
  readonly #nested: NestedCall;
  readonly #vault: Secrets;
  #controller: AbortController | undefined;
  #calls = 0;
  #questions = 0;

  constructor(run: Run, call: Cleared, nested: NestedCall, vault: Secrets) {
    const { caller, effect, grant, tool, verdict } = call;
    this.user = caller.user;
    this.agent = caller.agent;
    this.taskId = caller.taskId;
    this.thread = caller.thread;
    this.context = caller.context;
    this.workspace = caller.workspace;
    this.project = caller.project;
    this.effect = effect;
    this.grant = grant;
    this.parents = caller.parents;
    this.secrets = vault.declaredBy(tool);
    this.sandbox = verdict.sandbox;
    this.run = run;
    this.#call = call;
    this.#vault = vault;
    this.#nested = nested;
  }

  /** Made on first use: many tools never look at it, and it is the costliest part of a call. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get isBarred(): ToolContext['isBarred'] {
    return this.#call.verdict.isBarred;
  }

  get idempotencyKey(): string {
    return `${this.taskId}/${this.run.path}`;
  }

  get depth(): number {
    return this.run.path.split('/nested/').length - 1;
  }

  readonly call = (name: string, args: Json): Promise<ToolResult> =>
    this.#nested(this.run.branch(`nested/${this.#calls++}`), name, this.#vault.redactJson(args));

  readonly step = <T extends Json>(key: string, work: () => T | Promise<T>): Promise<T> =>
    this.run.step(`step/${key}`, async () => {
      try {
        return this.#vault.redactJson(await work());
      } catch (error) {
        // A step's error is recorded too.
        const failure = error instanceof ToolFailure ? error.error : failureOf(error, THREW);
        throw new ReachError(this.#vault.redactJson(failure), { cause: error });
      }
    });

  readonly keep = (text: string): string => {
    const artifact = this.run.keep(this.#vault.redact(text));
    this.#call.artifacts.push(artifact);
    return handleOf(artifact);
  };

  readonly ask = async (question: string): Promise<string> => {
    if (this.run.task.call) throw toolFailure('needs_input', { message: question });
    return askQuestion(this.run.branch(`question/${this.#questions++}`), this.#vault.redact(question));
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
