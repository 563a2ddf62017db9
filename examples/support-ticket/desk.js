import { fileURLToPath } from 'node:url';
import { defineTool, toolFailure } from 'agent-reach';
import { z } from 'zod';

/** The help desk's database. A ticket's id starts with its region. */
export const tickets = new Map([
  ['east/1', { customer: 'Ann', paid: 30, refunded: 0, message: 'My lamp arrived broken. Please refund me.' }],
  // Part of this order was refunded before, so a full refund leaves the books wrong.
  ['east/2', { customer: 'Bob', paid: 50, refunded: 20, message: 'The chair never came. I want my money back.' }],
  ['east/3', { customer: 'Cai', paid: 15, refunded: 0, message: 'How do I change my password?' }],
  ['west/1', { customer: 'Dee', paid: 90, refunded: 0, message: 'Please refund my order.' }],
]);

const inRegion = ({ ticket }) => ({ domain: `tickets/${ticket.split('/')[0]}` });

const getTicket = defineTool({
  name: 'get_ticket',
  description: 'Read a ticket and its order',
  input: z.object({ ticket: z.string() }),
  effect: 'read',
  assess: inRegion,
  run: ({ ticket }) => tickets.get(ticket) ?? toolFailure('not_found', { message: `There is no ticket ${ticket}.` }),
});

const refund = defineTool({
  name: 'refund',
  description: "Refund an amount of a ticket's order",
  input: z.object({ ticket: z.string(), amount: z.number().positive() }),
  effect: 'external',
  assess: inRegion,
  async run({ ticket, amount }, { saveForUndo }) {
    const order = tickets.get(ticket);
    await saveForUndo({ refunded: order.refunded });
    order.refunded += amount;
    return { refunded: order.refunded };
  },
  undo({ args, state }) {
    tickets.get(args.ticket).refunded = state.refunded;
  },
});

/** The agent of the east region. It can reach no other region's tickets. */
export const desk = {
  workflow: fileURLToPath(new URL('ticket.yaml', import.meta.url)),
  tools: [getTicket, refund],
  domains: ['tickets/east'],
};

/** Takes a ticket through the workflow, with `confirm` as the person, and undoes the refund if the task fails. */
export async function settle(reach, ticket, confirm) {
  const handle = await reach.submit({ input: ticket });
  let task = await handle.wait();
  while (task.status === 'waiting') {
    const [{ id, reason }] = task.pending;
    if (await confirm(reason)) await reach.approvals.approve(id);
    else await reach.approvals.deny(id);
    task = await handle.wait();
  }
  if (task.status === 'failed') await handle.rollback();
  return task;
}
