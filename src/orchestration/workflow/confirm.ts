import { ReachError } from '../../base/error.js';
import type { Json } from '../../base/json.js';
import { askApproval } from '../../task/ask.js';
import { plainText } from '../message.js';
import type { Node, Visit } from './node.js';

/** Why a person must confirm a node, if they must. Only `false` lets it off, so a missing value still asks. */
export function reasonToConfirm(id: string, { confirm, description }: Node, { value }: Visit): string | undefined {
  const asked = confirm ? value(confirm) : false;
  if (asked === false) return undefined;
  return (asked !== true && plainText(asked)) || description || `The step "${id}" needs your yes.`;
}

/** Waits for a yes to a node, on the same terms as an approval of a call. Throws if there is none. */
export async function getConfirmation({ run, team }: Visit, id: string, args: Json, reason: string): Promise<void> {
  const { approvers, expireSeconds } = team.place.roster.gate.policy.config.approvals;
  const expiresAt = Date.now() + Math.round(expireSeconds * 1000);
  const answer = await askApproval(run.branch('confirm'), { tool: id, args, reason, approvers, expiresAt });
  if (answer.decision === 'approve') return;

  const hint = 'Give the node an `onError` to go another way.';
  if (answer.expired) throw new ReachError({ code: 'approval_expired', message: 'Nobody confirmed it in time.', hint });
  const message = `A person refused this step${answer.reason ? `: ${answer.reason}` : '.'}`;
  throw new ReachError({ code: 'denied', message, hint });
}
