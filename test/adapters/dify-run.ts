import { createServer } from 'node:http';
import { scriptedModel } from 'agent-reach/testing';
import { expect, onTestFinished } from 'vitest';
import { openRuntime, scratchFolder } from '../support/runtime.js';
import { importApp } from './dify-app.js';

const echo = ({ messages }) => `<${messages.at(-1).text}>`;

/** Imports an export and opens it. `output` runs it, and expects no failure. */
export async function open(exported, { script = echo, toolNames = {}, limits = undefined, ...options } = {}) {
  const folder = scratchFolder();
  const imported = await importApp(folder, exported, toolNames);
  const config = await imported.config();
  Object.assign(config.agents.demo, { limits });
  const model = scriptedModel(script);
  const reach = await openRuntime({ ...config, model, network: { public: false }, ...options }, folder);
  const run = (input, more = {}) =>
    reach.run({ input: typeof input === 'string' ? input : JSON.stringify(input), ...more });
  const output = async (input, more = {}) => {
    const task = await run(input, more);
    expect(task.failure).toBeUndefined();
    return task.output;
  };
  return { imported, model, reach, folder, run, output };
}

/** Starts a server on loopback, and gives its host. */
export async function serve(handler) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

export const when = (path, comparison_operator, value) => ({
  variable_selector: path.split('.'),
  comparison_operator,
  value,
});
export const variable = (name, value_type, value) => ({ name, value_type, value });
export const change = (path, operation, value) => ({
  variable_selector: path.split('.'),
  operation,
  value,
  input_type: Array.isArray(value) ? 'variable' : 'constant',
});
