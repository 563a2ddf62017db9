// A support ticket as a workflow, with a data domain and rollback.
//
//   node examples/support-ticket/main.js TICKET [PROVIDER/NAME]
//
// east/1 is refunded. east/2 fails its check and is rolled back. east/3 is no refund. west/1 is out of the domain.
import { createInterface } from 'node:readline/promises';
import { createRuntime } from 'agent-reach';
import { desk, settle, tickets } from './desk.js';

const [ticket = 'east/1', model = 'local'] = process.argv.slice(2);

async function confirm(reason) {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`${reason} [y/N] `);
  terminal.close();
  return /^y/i.test(answer);
}

const reach = await createRuntime({ model, agents: { desk } });
const task = await settle(reach, ticket, confirm);
await reach.close();

console.log(`${task.status}: ${task.failure?.message ?? task.output}`);
console.log(`Refunded on ${ticket}: $${tickets.get(ticket)?.refunded ?? 0}`);
