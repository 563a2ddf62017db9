// Runs one tool-calling task against a real server, and checks that the answer holds what only the tool knew.
//   node bench/model-live.js provider/name [baseUrl] [api]
import { randomInt } from 'node:crypto';
import { defineTool } from 'agent-reach';
import { withRuntime } from './models/mock.js';

const [model, baseUrl, api] = process.argv.slice(2);
const stock = randomInt(100, 1000);
const calls = [];
const getStock = defineTool({
  name: 'get_stock',
  description: 'Get the number of units of a product in stock',
  input: { type: 'object', properties: { product: { type: 'string' } }, required: ['product'] },
  effect: 'read',
  trusted: true,
  run(args) {
    calls.push(args);
    return `${stock} units in stock`;
  },
});

const options = {
  providers: { [model.split('/')[0]]: { baseUrl, api } },
  model,
  agents: { clerk: { tools: [getStock], temperature: 0, maxOutputTokens: 100, limits: { steps: 4 } } },
};
const task = await withRuntime(options, (reach) =>
  reach.run({ input: 'Call get_stock for the product "teapot" and tell me how many we have.' }),
);
const right = task.status === 'completed' && task.output.includes(stock);
console.log({ right, calls, output: task.output, failure: task.failure, usage: task.usage });
process.exitCode = right ? 0 : 1;
