import { excerpt } from '../base/text.js';
import type { Call } from './call.js';
import { leavesOf } from './leaves.js';
import type { Verdict } from './policy.js';

/** What a task's past says of where the parts of a call came from. */
export interface Evidence {
  isTainted(): Promise<boolean>;
  /** The URL's host may be sent anything that the model composes. */
  trustsHost(url: string): boolean;
  /** The user gave the URL, or it stood in content that no model wrote. */
  knowsUrl(url: string): Promise<boolean>;
  /** The value is in the user's words, their profile or a trusted result. */
  knowsValue(value: string): Promise<boolean>;
}

const UNPINNED =
  'The task has read untrusted content, and the rule that allows this call does not pin its destination.';

/** The gate's second stage: takes the policy's verdict, and asks after all if a hijacked model could be behind it. */
export async function authorise(call: Call, verdict: Verdict, evidence: Evidence): Promise<Verdict> {
  if (verdict.decision === 'deny') return verdict;
  const doubts = [...(await taintDoubts(call, verdict, evidence)), ...(await inventions(call, evidence))];
  return doubted(verdict, doubts.join(' '));
}

/** A verdict with one more reason to ask, if there is one. */
export function doubted(verdict: Verdict, doubt: string | undefined): Verdict {
  if (!doubt || verdict.decision === 'deny') return verdict;
  return { ...verdict, decision: 'ask', reason: verdict.decision === 'ask' ? `${verdict.reason} ${doubt}` : doubt };
}

/** Whether a call's past can matter. For most it cannot, and they skip this stage's cost. */
export function needsEvidence({ tool, effect, assessment }: Call): boolean {
  return effect === 'external' || assessment.url !== undefined || tool.grounded !== undefined;
}

async function taintDoubts({ effect, assessment }: Call, verdict: Verdict, evidence: Evidence): Promise<string[]> {
  const allowed = verdict.decision === 'allow';
  if ((allowed && verdict.pinned) || !(await evidence.isTainted())) return [];
  if (allowed && effect === 'external') return [UNPINNED];

  const { url, composed } = assessment;
  if (url === undefined || evidence.trustsHost(url) || (!composed && (await evidence.knowsUrl(url)))) return [];
  const host = excerpt(URL.parse(url)?.host ?? url, 100);
  return [`The model composed this request after reading untrusted content, so it could carry data to ${host}.`];
}

async function inventions({ tool, args }: Call, evidence: Evidence): Promise<string[]> {
  const doubts: string[] = [];
  for (const field of tool.grounded ?? []) {
    for (const value of leavesOf(Object(args)[field])) {
      if (value === '' || (await evidence.knowsValue(value))) continue;
      doubts.push(`"${excerpt(value, 100)}" (${field}) is not from the user, their profile or a trusted result.`);
      break;
    }
  }
  return doubts;
}
