// 1,000 tasks each make two calls with a side effect, while both the first model and its fallback fail at random.
//   node bench/model-faults.js [share of calls that fail, 0.2] [seed, 1]
// Settings are the defaults, except that a stall is noticed after 2 s instead of minutes.
import { defineTool } from 'agent-reach';
import { eventsOf, seeded, serve, withRuntime } from './models/mock.js';

const TASKS = 1000;
const [share = 0.2, seed = 1] = process.argv.slice(2).map(Number);
const random = seeded(seed);

/** Each gets the events up to a random point, which may be after a whole tool call. */
const FAULTS = {
  '5xx': (response) => response.writeHead(503).end('Overloaded'),
  reset: (response, start) => response.write(start, () => response.socket?.resetAndDestroy()),
  stall: (response, start) => response.write(start),
  cut: (response, start) => response.end(start),
};
const calls = { all: 0, toFallback: 0, '5xx': 0, reset: 0, stall: 0, cut: 0 };

function deltasFor({ messages }) {
  const job = messages.find(({ role }) => role === 'user').content;
  const step = messages.filter(({ role }) => role === 'tool').length;
  if (step === 2) return [{ content: 'Done: ' }, { content: job }];
  const call = { id: 'call', function: { name: 'record', arguments: JSON.stringify({ entry: `${job}/${step}` }) } };
  return [{ tool_calls: [call] }];
}

const baseUrl = await serve((body, response) => {
  calls.all++;
  if (body.model === 'fallback') calls.toFallback++;
  const events = eventsOf(deltasFor(body));
  if (random() >= share) return response.end(events.join(''));
  const fault = Object.keys(FAULTS)[Math.floor(random() * 4)];
  calls[fault]++;
  const beforeFinish = events.slice(0, -2).join('');
  return FAULTS[fault](response, beforeFinish.slice(0, Math.ceil(random() * 1.5 * beforeFinish.length)));
});

const entries = [];
const record = defineTool({
  name: 'record',
  description: 'Record an entry',
  input: { type: 'object', properties: { entry: { type: 'string' } } },
  effect: 'write',
  run: ({ entry }) => entries.push(entry),
});

async function runOne(reach, number) {
  const task = await reach.submit({ input: `job${number}` });
  let shown = '';
  for await (const event of task.events()) {
    if (event.type === 'text.delta') shown += event.text;
    if (event.type === 'text.withdrawn') shown = '';
  }
  const { output, failure } = await task.wait();
  const right = output === `Done: job${number}` && shown === output;
  if (!right) console.error({ output, shown, failure });
  return right;
}

const provider = { baseUrl, timeouts: { firstByte: 2, silence: 2 } };
const options = {
  providers: { first: provider, second: provider },
  model: ['first/main', 'second/fallback'],
  agents: { helper: { tools: [record] } },
};
const outcomes = await withRuntime(options, (reach) =>
  Promise.all(Array.from({ length: TASKS }, (_, number) => runOne(reach, number))),
);

const completed = outcomes.filter(Boolean).length;
const repeatedEffects = entries.length - new Set(entries).size;
console.log({ completed, effects: entries.length, repeatedEffects, calls });
process.exitCode = completed < 999 || repeatedEffects > 0 ? 1 : 0;
