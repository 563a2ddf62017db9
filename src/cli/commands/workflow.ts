import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { type Graph, inspectWorkflow } from '../../index.js';
import { mermaidOf } from '../mermaid.js';
import { action, type Session } from '../session.js';

/** `reach workflow` */
export function define(workflow: Command): void {
  workflow
    .command('graph [agent-or-file]')
    .description('Print a workflow as a Mermaid flowchart')
    .action(action(graph));
  workflow
    .command('check [agent-or-file]')
    .description("Check a workflow and, given its agent's name, the tools and agents that it names")
    .action(action(check));
}

async function graph(session: Session, target?: string): Promise<void> {
  const found = await graphOf(session, target);
  const mermaid = mermaidOf(found);
  session.print({ ...found, mermaid }, mermaid);
}

async function check(session: Session, target?: string): Promise<void> {
  const { nodes, edges } = await graphOf(session, target);
  session.print({ nodes: nodes.length, edges: edges.length }, 'The workflow is sound.');
}

async function graphOf(session: Session, target: string | undefined): Promise<Graph> {
  if (target !== undefined && (/\.(ya?ml|json)$/i.test(target) || (/[./\\]/.test(target) && existsSync(target)))) {
    return inspectWorkflow(target);
  }
  const reach = await session.openRuntime();
  return reach.graph(target).finally(() => reach.close());
}
