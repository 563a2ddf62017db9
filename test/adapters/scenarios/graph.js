import { MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { fromRunnable } from 'agent-reach/langchain';
import { call } from 'agent-reach/testing';

/** The usual graph: a model and its tools, in turn. */
export function reactGraph({ model, tools }) {
  return new StateGraph(MessagesAnnotation)
    .addNode('agent', async ({ messages }) => ({ messages: await model.bindTools(tools).invoke(messages) }))
    .addNode('tools', new ToolNode(tools))
    .addEdge('__start__', 'agent')
    .addConditionalEdges('agent', toolsCondition)
    .addEdge('tools', 'agent')
    .compile();
}

export default function scenario({ sideEffect }) {
  return {
    agents: { graph: { pattern: fromRunnable(reactGraph), tools: [sideEffect('mail')] } },
    policy: { rules: [{ decision: 'allow', tool: 'mail' }] },
    script: [call('mail', { to: 'ann' }), 'Sent.'],
    request: { input: 'Mail Ann' },
  };
}
