// Tokens that one task over 50 tool results costs, call by call and through run_code.
//   node bench/code-tokens.js
// The model is scripted; the requests are the real ones, counted by the runtime's own estimate.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime, defineTool } from 'agent-reach';
import { call, scriptedModel } from 'agent-reach/testing';
import { z } from 'zod';
import { estimateInputTokens } from '#internal/models/tokens.js';

const IDS = Array.from({ length: 50 }, (_, index) => index + 1);
const SENTENCE = 'The export stops halfway when the report has more than one sheet, and no error is shown. ';
const CODE = `const ids = Array.from({ length: 50 }, (_, index) => index + 1);
const tickets = await Promise.all(ids.map((id) => tools.get_ticket({ id })));
return tickets.filter((ticket) => ticket.priority === 'urgent').map((ticket) => ticket.id);`;
const ANSWER = '[7,14,21,28,35,42,49]';

const fetches = IDS.map((id) => call('get_ticket', { id }));
const WAYS = {
  'one call a turn': { turns: fetches, more: [] },
  'all 50 calls in one turn': { turns: [fetches], more: [] },
  run_code: { turns: [call('run_code', { code: CODE })], more: ['run_code'] },
};

async function tokensSent({ turns, more }, resultChars) {
  const body = SENTENCE.repeat(50).slice(0, resultChars - 60);
  const getTicket = defineTool({
    name: 'get_ticket',
    description: 'Get a support ticket by its id',
    input: z.object({ id: z.number() }),
    effect: 'read',
    run: ({ id }) => ({ id, status: 'open', priority: id % 7 === 0 ? 'urgent' : 'normal', body }),
  });
  const data = mkdtempSync(join(tmpdir(), 'reach-bench-'));
  const model = scriptedModel([...turns, ANSWER], { contextWindow: 200_000 });
  const agents = { support: { tools: [getTicket, ...more], limits: { steps: 60 } } };
  const reach = await createRuntime({ data, model, agents });
  const task = await reach.run({ input: 'Which of the tickets 1 to 50 are urgent?' });
  await reach.close();
  rmSync(data, { recursive: true });

  const last = model.requests.at(-1).messages.at(-1).text;
  if (task.status !== 'completed' || !last.includes(more.length > 0 ? ANSWER : '"id":50')) throw new Error(last);
  return model.requests.reduce((sum, { prompt, messages }) => sum + estimateInputTokens(prompt, messages), 0);
}

const rows = [];
for (const resultChars of [200, 1000, 4000]) {
  const least = await tokensSent(WAYS.run_code, resultChars);
  for (const [way, script] of Object.entries(WAYS)) {
    const tokens = await tokensSent(script, resultChars);
    rows.push({ 'characters a result': resultChars, way, tokens, ratio: Number((tokens / least).toFixed(1)) });
  }
}
console.table(rows);
