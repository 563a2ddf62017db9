import type { Json } from '../base/json.js';
import { isTooDeep, MOST_NESTING } from '../base/nesting.js';
import type { StoredEvent } from '../journal/events.js';
import type { ToolResult } from '../journal/tool-result.js';
import { definitionChanged, type Run } from '../task/run.js';
import { Alerts } from './alerts.js';
import { approve } from './approve.js';
import { authorise, doubted, needsEvidence } from './authorise.js';
import { type Call, type CallRequest, type Cleared, callerOf, type Grant } from './call.js';
import { type Acted, contend } from './contend.js';
import { Executor, type Outcome } from './executor.js';
import { fallbackFor } from './fallback.js';
import { finish } from './finish.js';
import type { ToolHooks } from './hooks.js';
import { Locks } from './locks.js';
import type { Policy, Verdict } from './policy.js';
import { Provenance, type Standing } from './provenance.js';
import { askedBefore, isQuestion, withAnswer } from './question.js';
import { NO_PRECEDENT, precedentOf } from './reuse.js';
import type { Secrets } from './secrets.js';
import { wholeResult } from './shape.js';
import { ToolFailure } from './tool.js';
import { validate } from './validate.js';
import { checkRestoring } from './withheld.js';

/** What a gate needs from the runtime. */
export interface GateOptions {
  callsInFlight: number;
  hooks: ToolHooks;
  policy: Policy;
  secrets: Secrets;
  workspaceOf(user: string): string;
  standingOf(grant: Grant): Standing;
}

const TOO_DEEP = {
  code: 'invalid_arguments',
  message: `The arguments are nested more than ${MOST_NESTING} levels deep.`,
  hint: 'Send flatter JSON.',
};

/** The event that records how a call ended. */
export type Finished = StoredEvent<'tool.finished'>;

/** The one way by which any tool runs: validate, authorise, approve, execute, shape. */
export class Gate {
  readonly policy: Policy;
  readonly alerts: Alerts;
  readonly #options: GateOptions;
  readonly #executor: Executor;
  readonly #locks = new Locks();

  constructor(options: GateOptions) {
    this.policy = options.policy;
    this.alerts = new Alerts(options.policy.config);
    this.#options = options;
    this.#executor = new Executor(options.callsInFlight, options.secrets);
  }

  /** Makes a call as the step at `run`'s path, then its fallback if it fails. A failure is a result, not an error. */
  async call(run: Run, grant: Grant, request: CallRequest): Promise<Finished> {
    const finished = await run.once('tool.finished', (step) => this.#pass(step, grant, request));
    if (finished.name !== request.name) throw definitionChanged(run.path);
    if (this.alerts.pauses) await this.alerts.hold(run);

    const fallback = finished.status === 'ok' ? undefined : await fallbackFor(run, grant, request, finished);
    if (!fallback) return finished;
    const second = await this.call(run.branch('fallback'), grant, fallback);
    return second.status === 'ok' ? second : finished;
  }

  /** Like `call`, for code rather than a model: the data is whole. */
  async result(run: Run, grant: Grant, name: string, args: Json, confirm?: string): Promise<ToolResult> {
    const finished = await this.call(run, grant, { name, args, confirm });
    return wholeResult(finished, (id) => run.perform((step) => step.artifact(id)));
  }

  async #pass(run: Run, grant: Grant, asked: CallRequest): Promise<Finished> {
    const request = isTooDeep(asked.args) ? { ...asked, args: null, malformed: TOO_DEEP } : asked;
    const { hooks, secrets, workspaceOf } = this.#options;
    const caller = callerOf(run.task, grant, workspaceOf);
    const checked = await validate(
      run,
      { grant, request, hooks, caller },
      run.task.withheld && checkRestoring(run.task, secrets),
    );
    const call = checked instanceof ToolFailure ? undefined : checked;
    const acted = call ? await this.#act(run, call, request).catch(asOutcome) : { outcome: checked as ToolFailure };
    const outcome = isQuestion(run, acted.outcome) ? await withAnswer(run, acted.outcome, secrets) : acted.outcome;
    const finished = await finish(run, { ...acted, outcome, grant, request, call }, this.#options);
    this.alerts.watch(run, finished);
    return finished;
  }

  async #act(run: Run, call: Call, { after, confirm }: CallRequest): Promise<Acted> {
    const { policy, secrets } = this.#options;
    const own = await this.#authorise(run, call);
    const { reused, doubt } =
      run.task.fork && own.decision !== 'deny' ? await precedentOf(run, call, secrets) : NO_PRECEDENT;
    if (reused) return { outcome: reused };
    const verdict = doubted(own, confirm ?? doubt);
    // Most calls are allowed and new, and have nothing to ask or to take up again.
    if (verdict.decision !== 'allow' || run.execution.journal.at(run.path)) {
      const asking = { terms: policy.config.approvals, secrets };
      const instead = askedBefore(run) ?? (await approve(run, call, verdict, asking));
      if (instead) return { outcome: instead };
    }
    if (after && call.effect !== 'read') await run.idle(after);
    if (this.alerts.pauses) await this.alerts.hold(run);

    const execute = (cleared: Cleared): Promise<Outcome> =>
      this.#executor.execute(run, cleared, (nested, name, args) => this.result(nested, call.grant, name, args));
    const cleared = { ...call, verdict };
    return call.assessment.resources
      ? contend(run, cleared, this.#locks, execute)
      : { outcome: await execute(cleared) };
  }

  #authorise(run: Run, call: Call): Verdict | Promise<Verdict> {
    const { policy, secrets, standingOf } = this.#options;
    const error = secrets.refusal(call);
    if (error) return { decision: 'deny', error };
    // A rollback has no model: it only reverses calls that were let through, at a person's or the config's word.
    if (run.task.rollback) return { decision: 'allow' };
    const verdict = policy.decide(run.task, call);
    return needsEvidence(call) ? authorise(call, verdict, new Provenance(run, standingOf(call.grant))) : verdict;
  }
}

/** A stage that cannot go on throws the call's result. */
function asOutcome(error: unknown): Acted {
  if (error instanceof ToolFailure) return { outcome: error };
  throw error;
}
