// 50 users ask 10 questions each of a provider that takes 1 to 3 s and enforces a limit over a sliding minute.
//   node bench/model-rate-limit.js [--requests 300] [--tokens 100000] [--unstated]
// With --unstated the config leaves the limit out, so only 429s can slow the runtime down.
import { parseArgs } from 'node:util';
import { eventsOf, seeded, serve, withRuntime } from './models/mock.js';

const { values } = parseArgs({
  options: { requests: { type: 'string', default: '300' }, tokens: { type: 'string' }, unstated: { type: 'boolean' } },
});
const requestsPerMinute = Number(values.requests);
const tokensPerMinute = values.tokens && Number(values.tokens);
const USAGE = { prompt_tokens: 100, completion_tokens: 200 };
const allowed = Math.min(requestsPerMinute, Math.floor((tokensPerMinute ?? Infinity) / 300));

const random = seeded(1);
const accepted = [];
let refused = 0;

const baseUrl = await serve((_body, response) => {
  const now = performance.now();
  const freeInMs = (accepted.at(-allowed) ?? -Infinity) + 60_000 - now;
  if (freeInMs > 0) {
    refused++;
    response.writeHead(429, { 'retry-after': Math.ceil(freeInMs / 1000) }).end('Rate limit reached');
    return;
  }
  accepted.push(now);
  setTimeout(() => response.end(eventsOf([{ content: 'An answer.' }], USAGE).join('')), 1000 + random() * 2000);
});

const limits = values.unstated ? {} : { requestsPerMinute, tokensPerMinute };
const options = { providers: { mock: { baseUrl, ...limits } }, model: 'mock/m', agents: { helper: {} } };
const startedAt = performance.now();
const users = await withRuntime(options, (reach) =>
  Promise.all(
    Array.from({ length: 50 }, async (_, user) => {
      let failed = 0;
      for (let question = 0; question < 10; question++) {
        const { status } = await reach.run({ user: `u${user}`, input: `Question ${question}` });
        if (status !== 'completed') failed++;
      }
      return { failed, seconds: (performance.now() - startedAt) / 1000 };
    }),
  ),
);

const seconds = users.map((user) => Math.round(user.seconds));
const failedTasks = users.reduce((sum, user) => sum + user.failed, 0);
const minuteOf = (at) => Math.floor((at - accepted[0]) / 60_000);
const fullMinutes = Array.from({ length: minuteOf(accepted.at(-1)) }, (_, minute) => minute);
const shareOf = (minute) => accepted.filter((at) => minuteOf(at) === minute).length / allowed;
console.log({
  allowedPerMinute: allowed,
  refused,
  failedTasks,
  shareUsedEachMinute: fullMinutes.map((minute) => Number(shareOf(minute).toFixed(3))),
  usersDoneAfterSeconds: [Math.min(...seconds), Math.max(...seconds)],
});
process.exitCode = failedTasks > 0 || (refused > 0 && !values.unstated) ? 1 : 0;
