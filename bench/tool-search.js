// Recall, speed and prompt size of tool search, on a pool of tools with labelled queries.
// Usage: node bench/tool-search.js TOOLS_JSON [embedder]
// The file holds { tools: [{ name, description, parameters }], queries: [{ query, tool }] }.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime } from 'agent-reach';
import { scriptedModel } from 'agent-reach/testing';

const [file, embedder = 'local'] = process.argv.slice(2);
const pool = JSON.parse(readFileSync(file, 'utf8'));
const tools = pool.tools.map(({ parameters, ...tool }) => ({ ...tool, input: parameters, run: () => 'done' }));
const data = mkdtempSync(join(tmpdir(), 'reach-bench-'));
const open = (options) => createRuntime({ data, skills: [], embedder, agents: { holder: { tools } }, ...options });

async function firstRequestBytes(toolSearch) {
  const model = scriptedModel(['Done.'], { contextWindow: 1_000_000 });
  const reach = await open({ model, toolSearch });
  await reach.run({ input: pool.queries[0].query });
  await reach.close();
  const { prompt, messages } = model.requests[0];
  return Buffer.byteLength(JSON.stringify({ prompt, messages }));
}

const reach = await open({});
const times = [];
let found = 0;
for (const { query, tool } of pool.queries) {
  const start = performance.now();
  const best = await reach.tools.search(query, { limit: 5, agent: 'holder' });
  times.push(performance.now() - start);
  if (best.some(({ name }) => name === tool)) found++;
}
await reach.close();

const [first, ...rest] = times;
const at = (share) => rest.toSorted((a, b) => a - b)[Math.floor(rest.length * share)].toFixed(1);
const [searching, whole] = [await firstRequestBytes({}), await firstRequestBytes({ threshold: tools.length })];
console.log(`recall@5 ${(found / times.length).toFixed(3)} (${tools.length} tools, embedder ${embedder})`);
console.log(`search: median ${at(0.5)} ms, p95 ${at(0.95)} ms, the first ${first.toFixed(0)} ms`);
console.log(`first request: ${searching} bytes against ${whole}, ${(whole / searching).toFixed(0)} times smaller`);
rmSync(data, { recursive: true });
