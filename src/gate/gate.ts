import type { Json } from '../base/json.js';
import type { StoredEvent } from '../journal/events.js';
import type { ToolResult } from '../journal/tool-result.js';
import { askQuestion } from '../task/ask.js';
import { definitionChanged, type Run } from '../task/run.js';
import { approve } from './approve.js';
import type { Call, CallRequest, Grant } from './call.js';
import { Executor, type Outcome } from './executor.js';
import { fallbackFor } from './fallback.js';
import type { ToolHooks } from './hooks.js';
import { authorise } from './policy.js';
import { shape, wholeResult } from './shape.js';
import { type Caller, ToolFailure, toolFailure } from './tool.js';
import { validate } from './validate.js';

/** What a gate needs from the runtime. */
export interface GateOptions {
  callsInFlight: number;
  hooks: ToolHooks;
  workspaceOf(user: string): string;
}

/** The event that records how a call ended. */
export type Finished = StoredEvent<'tool.finished'>;

/** The one way by which any tool runs: validate, authorise, approve, execute, shape. */
export class Gate {
  readonly #options: GateOptions;
  readonly #executor: Executor;

  constructor(options: GateOptions) {
    this.#options = options;
    this.#executor = new Executor(options.callsInFlight);
  }

  /** Makes a call as the step at `run`'s path, then its fallback if it fails. A failure is a result, not an error. */
  async call(run: Run, grant: Grant, request: CallRequest): Promise<Finished> {
    const finished = run.recorded('tool.finished') ?? (await run.perform((step) => this.#pass(step, grant, request)));
    if (finished.name !== request.name) throw definitionChanged(run.path);

    const fallback = finished.status === 'ok' ? undefined : await fallbackFor(run, grant, request, finished);
    if (!fallback) return finished;
    const second = await this.call(run.branch('fallback'), grant, fallback);
    return second.status === 'ok' ? second : finished;
  }

  /** Like `call`, for code rather than a model: the data is whole. */
  async result(run: Run, grant: Grant, name: string, args: Json): Promise<ToolResult> {
    const finished = await this.call(run, grant, { name, args });
    return wholeResult(finished, (id) => run.perform((step) => step.artifact(id)));
  }

  async #pass(run: Run, grant: Grant, request: CallRequest): Promise<Finished> {
    const { hooks } = this.#options;
    const call = await validate(run, { grant, request, hooks, caller: this.#callerOf(run, grant) });
    if (call instanceof ToolFailure) return this.#finish(run, grant, request, call);

    const question = run.recorded('question.asked')?.question;
    const outcome = question === undefined ? await this.#act(run, grant, call, request) : needsInput(question);
    return this.#finish(run, grant, request, await withAnswer(run, outcome));
  }

  async #act(run: Run, grant: Grant, call: Call, { after }: CallRequest): Promise<Outcome> {
    const refusal = await approve(run, call, authorise(call));
    if (refusal) return refusal;
    if (after && call.effect !== 'read') await run.idle(after);
    return this.#executor.execute(run, call, (nested, name, args) => this.result(nested, grant, name, args));
  }

  async #finish(run: Run, grant: Grant, request: CallRequest, given: Outcome): Promise<Finished> {
    const { name, insteadOf } = request;
    const tool = grant.tools.get(name);
    const started = run.recorded('tool.started');
    const outcome = await this.#afterHooks(run, grant, { name, args: started?.args ?? request.args }, given);
    return run.record('tool.finished', {
      name,
      ...shape(run, tool, outcome, request.maxChars),
      durationMs: started ? Date.now() - started.at : 0,
      args: started ? undefined : request.args,
      untrusted: started && !tool?.trusted ? true : undefined,
      insteadOf,
    });
  }

  async #afterHooks(run: Run, { agent }: Grant, call: CallRequest, outcome: Outcome): Promise<Outcome> {
    const { hooks } = this.#options;
    const place = { task: run.task, agent, path: run.path };
    if (outcome instanceof ToolFailure) {
      await hooks.afterTool?.({ ...place, ...call, status: outcome.status, error: outcome.error });
      await hooks.onError?.({ ...place, tool: call.name, failure: outcome.error });
      return outcome;
    }
    return (hooks.afterTool && (await hooks.afterTool({ ...place, ...call, status: 'ok', ...outcome }))) || outcome;
  }

  #callerOf({ task }: Run, { agent }: Grant): Caller {
    const { id: taskId, user, thread, context, project } = task;
    return { user, agent, taskId, thread, context, project, workspace: this.#options.workspaceOf(user) };
  }
}

function needsInput(question: string): ToolFailure {
  return toolFailure('needs_input', { message: question });
}

/** Puts a tool's question to a person. The answer goes to the model, so the tool never runs twice unasked. */
async function withAnswer(run: Run, outcome: Outcome): Promise<Outcome> {
  if (!(outcome instanceof ToolFailure) || outcome.status !== 'needs_input' || run.task.call) return outcome;
  const { message } = outcome.error;
  const answer = await askQuestion(run, message);
  return toolFailure('needs_input', { message, hint: `The user answered: ${answer}\nCall the tool again with that.` });
}
