import { z } from 'zod';
import { route } from '../route.js';
import { approval, pageOf, whole } from '../schemas.js';

const decision = z
  .strictObject({
    decision: z.enum(['approve', 'deny']),
    reason: z.string().max(10_000).optional().describe('With a denial, what the model is told.'),
    confirm: z.boolean().optional().describe('The second confirmation, where the call needs one.'),
  })
  .meta({ example: { decision: 'approve' } });

/** The calls that wait for a person. */
export const approvalRoutes = [
  route({
    method: 'get',
    path: '/v1/approvals',
    operation: 'listApprovals',
    summary: 'List the calls that wait for a decision, oldest first',
    response: pageOf(approval),
    handle: async ({ reach, caller }) => whole(await reach.approvals.list(caller.actor)),
  }),
  route({
    method: 'post',
    path: '/v1/approvals/{id}',
    operation: 'decideApproval',
    summary: 'Approve or deny a call, which resumes its task. Only the first decision counts',
    body: decision,
    // Not the task itself, which an approver may have no right to read.
    response: z.object({ id: z.string(), taskId: z.string(), decision: decision.shape.decision }),
    handle: async ({ reach: { approvals }, caller, params: { id }, body: { decision, reason, confirm } }) => {
      const actor = { ...caller.actor, confirm };
      const task = await (decision === 'approve' ? approvals.approve(id, actor) : approvals.deny(id, reason, actor));
      return { id, taskId: task.id, decision };
    },
  }),
];
