// What the model benchmarks share: a loopback provider, and a runtime in a scratch folder.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime } from 'agent-reach';

/** Numbers in [0, 1) that depend only on the seed. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** The server-sent events of a reply made of these deltas. */
export function eventsOf(deltas, usage = { prompt_tokens: 100, completion_tokens: 20 }) {
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ delta }] })),
    { choices: [{ finish_reason: 'stop' }], usage },
  ];
  return [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`);
}

/** Serves `answer(body, response)` on loopback until the process ends, and gives the base URL. */
export async function serve(answer) {
  const server = createServer(async (request, response) => {
    answer(JSON.parse(Buffer.concat(await request.toArray())), response);
  });
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }).unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}/v1`;
}

/** Gives `work` a runtime, and removes its data afterwards. */
export async function withRuntime(options, work) {
  const data = mkdtempSync(join(tmpdir(), 'reach-bench-'));
  const reach = await createRuntime({ data, ...options });
  try {
    return await work(reach);
  } finally {
    await reach.close();
    rmSync(data, { recursive: true });
  }
}
