import { z } from 'zod';
import { ReachError } from '../../../base/error.js';
import { defineKind, onward } from '../node.js';
import { template } from '../template.js';

const schema = z.strictObject({ kind: z.literal('tool'), tool: z.string(), args: template.prefault({}), ...onward });

/** Calls a tool through the gate. Its value is the tool's data. */
export const tool = defineKind(schema, {
  needs: (node) => ({ tools: { tool: [node.tool] } }),
  // One approval then serves both the node and the policy, and comes after the gate's own checks.
  confirms: true,
  async run(node, { run, team, value, confirm }) {
    const { roster, grant } = team.place;
    const result = await roster.gate.result(run.branch('call'), grant, node.tool, value(node.args), confirm);
    if (result.status !== 'ok') throw new ReachError(result.error);
    return { value: result.data };
  },
});
