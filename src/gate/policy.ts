import type { Failure } from '../base/error.js';
import type { Call } from './call.js';

/** What the gate is to do with a call. */
export type Verdict =
  { decision: 'allow' } | { decision: 'ask'; reason: string } | { decision: 'deny'; error: Failure };

const ALLOW: Verdict = { decision: 'allow' };

/** The gate's second stage: decides a call by its effect. */
export function authorise({ tool, effect, assessment }: Call): Verdict {
  if (assessment.refusal) return { decision: 'deny', error: assessment.refusal };
  switch (effect) {
    case 'read':
    case 'write':
      return ALLOW;
    case 'external':
      return { decision: 'ask', reason: assessment.reason ?? `${tool.name} changes something outside the workspace.` };
    case 'dangerous':
      return { decision: 'ask', reason: assessment.reason ?? `${tool.name} can do harm that cannot be undone.` };
  }
}
