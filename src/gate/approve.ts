import { askApproval } from '../task/ask.js';
import type { Run } from '../task/run.js';
import { type Call, isRepeatable } from './call.js';
import type { Verdict } from './policy.js';
import { type ToolFailure, toolFailure } from './tool.js';

/** The gate's third stage: gets a person's yes where one is needed. Gives a failure if the call must not run. */
export async function approve(run: Run, call: Call, verdict: Verdict): Promise<ToolFailure | undefined> {
  const started = run.recorded('tool.started');
  if (started && !isRepeatable(call, started.effect)) {
    const refusal = await approveRepeat(run.branch(`repeat/${started.seq}`), call, verdict);
    if (refusal) return refusal;
  }
  if (verdict.decision === 'deny') return toolFailure('denied', verdict.error);

  // A start is the record that this call was let through, and a request stands until it is answered.
  if (started?.effect === call.effect) return undefined;
  const reason = verdict.decision === 'ask' ? verdict.reason : run.recorded('approval.requested')?.reason;
  if (reason === undefined) return undefined;

  if (run.task.call) {
    const hint = 'Call it from an agent, whose task can wait for the approval.';
    return toolFailure('denied', { code: 'needs_approval', message: `This call needs approval: ${reason}`, hint });
  }
  const answer = await askApproval(run, { tool: call.tool.name, args: call.args, reason });
  if (answer.decision === 'approve') return undefined;
  return toolFailure('denied', {
    message: `A person refused this call${answer.reason ? `: ${answer.reason}` : '.'}`,
    hint: 'It did not run. Do not try it again, or another way to the same effect.',
  });
}

/** A start with no result: the call may or may not have had its effect, and only a person can find out which. */
async function approveRepeat(run: Run, { tool, args }: Call, verdict: Verdict): Promise<ToolFailure | undefined> {
  if (verdict.decision !== 'deny' && !run.task.call) {
    const reason = `Outcome unknown: ${tool.name} had started when the task stopped. Approve to run it again.`;
    const answer = await askApproval(run, { tool: tool.name, args, reason, outcomeUnknown: true });
    if (answer.decision === 'approve') return undefined;
  }
  const note = run.recorded('approval.answered')?.reason;
  return toolFailure('fatal', {
    code: 'outcome_unknown',
    message: `The call was interrupted and was not run again.${note ? ` A person said: ${note}` : ''}`,
    hint: 'It may have had its effect. Do not repeat it; go on without its result.',
  });
}
