import { head } from '../base/text.js';
import { askApproval } from '../task/ask.js';
import type { Run } from '../task/run.js';
import { type Call, isRepeatable } from './call.js';
import type { PolicyConfig } from './config.js';
import type { Verdict } from './policy.js';
import type { Secrets } from './secrets.js';
import { type ToolFailure, toolFailure } from './tool.js';
import { brokenTool } from './validate.js';
import { versionsOf } from './versions.js';

/** What asking a person depends on. */
export interface Asking {
  terms: PolicyConfig['approvals'];
  secrets: Secrets;
}

type Request = Parameters<typeof askApproval>[1];

const MOST_DIFF_CHARS = 100_000;

/** The gate's third stage: gets a person's yes where one is needed. Gives a failure if the call must not run. */
export async function approve(
  run: Run,
  call: Call,
  verdict: Verdict,
  asking: Asking,
): Promise<ToolFailure | undefined> {
  const started = run.recorded('tool.started');
  if (started && !isRepeatable(call, started.effect)) {
    const refusal = await approveRepeat(run.branch(`repeat/${started.seq}`), call, verdict, asking);
    if (refusal) return refusal;
  }
  if (verdict.decision === 'deny') return toolFailure('denied', verdict.error);

  // A start is the record that this call was let through, and a request stands until it is answered.
  if (started?.effect === call.effect) return undefined;
  const requested = run.recorded('approval.requested');
  const reason = verdict.decision === 'ask' ? asking.secrets.redact(verdict.reason) : requested?.reason;
  if (reason === undefined) return undefined;

  if (run.task.call) {
    const hint = 'Call it from an agent, whose task can wait for the approval.';
    return toolFailure('denied', { code: 'needs_approval', message: `This call needs approval: ${reason}`, hint });
  }
  const request = requested ?? { ...requestOf(call, verdict, asking), reason, ...(await changeOf(run, call, asking)) };
  const answer = await askApproval(run, request);
  if (answer.decision === 'approve') return undefined;
  return toolFailure('denied', {
    code: answer.expired ? 'approval_expired' : 'denied',
    message: answer.expired
      ? 'Nobody approved this call in time.'
      : `A person refused this call${answer.reason ? `: ${answer.reason}` : '.'}`,
    hint: 'It did not run. Do not try it again, or another way to the same effect.',
  });
}

function requestOf({ tool, args, effect }: Call, verdict: Verdict, { terms }: Asking): Omit<Request, 'reason'> {
  return {
    tool: tool.name,
    args,
    dangerous: effect === 'dangerous' || undefined,
    approvers: verdict.approvers ?? terms.approvers,
    expiresAt: Date.now() + Math.round(terms.expireSeconds * 1000),
  };
}

/** The versions come first, so that a change while the diff is being made shows as a conflict. */
async function changeOf(run: Run, call: Call, { secrets }: Asking): Promise<Pick<Request, 'diff' | 'versions'>> {
  const { resources, diff } = call.assessment;
  const versions = resources && call.effect !== 'read' ? await versionsOf(run, call) : undefined;
  if (!diff) return { versions };
  try {
    const whole = secrets.redact(await diff());
    const cut = `\n[The diff goes on for ${whole.length - MOST_DIFF_CHARS} more characters.]`;
    return { versions, diff: whole.length > MOST_DIFF_CHARS ? head(whole, MOST_DIFF_CHARS) + cut : whole };
  } catch (error) {
    throw brokenTool(error);
  }
}

/** A start with no result: the call may or may not have had its effect, and only a person can find out which. */
async function approveRepeat(run: Run, call: Call, verdict: Verdict, asking: Asking): Promise<ToolFailure | undefined> {
  if (verdict.decision !== 'deny' && !run.task.call) {
    const reason = `Outcome unknown: ${call.tool.name} had started when the task stopped. Approve to run it again.`;
    const answer = await askApproval(run, { ...requestOf(call, verdict, asking), reason, outcomeUnknown: true });
    if (answer.decision === 'approve') return undefined;
  }
  const note = run.recorded('approval.answered')?.reason;
  return toolFailure('fatal', {
    code: 'outcome_unknown',
    message: `The call was interrupted and was not run again.${note ? ` A person said: ${note}` : ''}`,
    hint: 'It may have had its effect. Do not repeat it; go on without its result.',
  });
}
