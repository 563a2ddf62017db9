import { call, scriptedModel } from 'agent-reach/testing';
import { openRuntime } from '../support/runtime.js';
import { makeProject } from './project.js';

/**
 * A runtime as the CLI opens it, in a new project. `use` calls a tool directly. `perform` has a model make some calls
 * in turn, approving whatever asks, and gives the task, the approvals and what the model was told of each call.
 */
export async function openProject(content = {}, options = {}) {
  const project = makeProject(content);
  const model = scriptedModel(({ messages, turn }) => JSON.parse(messages[0].text)[turn] ?? 'Done.');
  const configFile = project.at('reach.yaml');
  const reach = await openRuntime({ model, configFile, project: project.root, ...options }, project.root);

  async function perform(...steps) {
    const handle = await reach.submit({ input: JSON.stringify(steps.map(([name, args]) => call(name, args))) });
    const asked = [];
    while ((await handle.wait()).status === 'waiting') {
      const [approval] = await reach.approvals.list();
      asked.push(approval);
      await reach.approvals.approve(approval.id, { confirm: true });
    }
    const told = model.requests.at(-1).messages.filter(({ role }) => role === 'tool');
    return { handle, asked, told: told.map(({ text }) => text) };
  }
  return { ...project, reach, model, perform, use: (name, args) => reach.tools.call(name, args) };
}
