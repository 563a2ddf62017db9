// Search over one user's many memories: its time beside an exact scan, and how long it holds the main thread.
// Usage: node bench/memory-scale.js [COUNT] [DIMENSIONS]
// Texts follow Zipf's law. A vector is the sum of random ones for the text's words and a part that all share, as in
// real models. Vectors are worked out beforehand, so embedding is not timed.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime } from 'agent-reach';

const [count = 100_000, dimensions = 384] = process.argv.slice(2).map(Number);
const QUERIES = 200;
const VOCABULARY = 20_000;

let seed = 1;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const noise = (size) => new Float32Array(dimensions).map(() => size * (random() + random() + random() - 1.5));
const shared = noise(3);
const wordVectors = times(VOCABULARY, () => noise(1));

const LANGUAGES = {
  English: (words) => words.map((word) => `w${word.toString(36)}x`).join(' '),
  Chinese: (words) =>
    words.map((word) => String.fromCodePoint(0x4e00 + (word % 3000), 0x4e00 + ((word * 7) % 2999))).join(''),
};

function sample(write, length) {
  const words = times(length, () => Math.floor(VOCABULARY ** random()));
  const vector = shared.slice();
  for (const word of words) for (let at = 0; at < dimensions; at++) vector[at] += wordVectors[word][at];
  return { text: write(words), vector };
}

/** The cheapest way to be exact: every vector in memory, and no ranking. */
function exactScanMs(memories, query) {
  const start = performance.now();
  let best = 0;
  for (const { vector } of memories) {
    let product = 0;
    for (let at = 0; at < dimensions; at++) product += vector[at] * query[at];
    best = Math.max(best, product);
  }
  return best && performance.now() - start;
}

const percentile = (list, share) => Number(list.toSorted((a, b) => a - b)[Math.floor(list.length * share)].toFixed(1));

async function time(search, queries) {
  const [wall, cpu, main] = [[], [], []];
  for (const { text } of queries) {
    const [start, usage, loop] = [performance.now(), process.cpuUsage(), performance.eventLoopUtilization()];
    await search(text);
    const { user, system } = process.cpuUsage(usage);
    wall.push(performance.now() - start);
    cpu.push((user + system) / 1000);
    main.push(performance.eventLoopUtilization(loop).active);
  }
  return {
    p50: percentile(wall, 0.5),
    p95: percentile(wall, 0.95),
    'CPU p95': percentile(cpu, 0.95),
    'main thread p95': percentile(main, 0.95),
  };
}

const rows = {};
for (const [language, write] of Object.entries(LANGUAGES)) {
  const memories = times(count, () => sample(write, 12));
  const queries = times(QUERIES, () => sample(write, 6));
  const vectors = new Map([...memories, ...queries].map(({ text, vector }) => [text, vector]));
  const data = mkdtempSync(join(tmpdir(), 'reach-bench-'));
  const embedder = { id: 'synthetic', embed: async (texts) => texts.map((text) => vectors.get(text)) };
  const reach = await createRuntime({ data, embedder });

  const lines = memories.map(({ text }, n) =>
    JSON.stringify({ text, agent: 'a', thread: `t${n >> 4}`, at: Date.now() - n * 6e5 }),
  );
  await reach.memory.import({ user: 'u', content: lines.join('\n') });
  const search = (filter) => (query) => reach.memory.search({ user: 'u', query, ...filter });
  const { p50: first } = await time(search(), queries.slice(0, 1));
  const exact = percentile(
    queries.slice(0, 5).map(({ vector }) => exactScanMs(memories, vector)),
    0.5,
  );
  rows[language] = { ...(await time(search(), queries)), first, 'exact scan': exact };
  rows[`${language}, filtered`] = await time(search({ agent: 'a' }), queries);
  await reach.close();
  rmSync(data, { recursive: true });
}
console.log(`${count} memories of ${dimensions} dimensions, in ms`);
console.table(rows);
