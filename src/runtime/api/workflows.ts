import type { Graph } from '../../journal/team-events.js';
import type { WorkflowOptions } from '../../orchestration/workflow/schema.js';

/** Checks a workflow, or a workflow file, apart from any agent, and gives its graph. Throws its first fault. */
export async function inspectWorkflow(workflow: string | WorkflowOptions): Promise<Graph> {
  const { checkWorkflow, readWorkflow } = await import('../../config/workflow-file.js');
  const { graphOf } = await import('../../orchestration/workflow/layout.js');
  const { definition } = await (typeof workflow === 'string' ? readWorkflow(workflow) : checkWorkflow(workflow));
  return graphOf(definition.nodes);
}
