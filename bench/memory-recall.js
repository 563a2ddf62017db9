// How well memory finds the turns that answer a question.
// Usage: node bench/memory-recall.js CONVERSATIONS.json [EMBEDDER]
// With DATABASE_URL naming an empty PostgreSQL database, it measures that store.
// The file holds [{ id, turns: [{ id, speaker, date, text }], questions: [{ question, evidence: [turn id] }] }].
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime } from 'agent-reach';
import { means, recallScores } from '../test/memory/recall-score.js';

const DEPTHS = [1, 3, 5, 10];

const [file, embedder] = process.argv.slice(2);
if (!file) throw new Error('Usage: node bench/memory-recall.js CONVERSATIONS.json [EMBEDDER]');

const data = mkdtempSync(join(tmpdir(), 'reach-bench-'));
const reach = await createRuntime({
  data,
  workspace: join(data, 'workspace'),
  embedder,
  database: process.env.DATABASE_URL,
});
// A failing embedder would leave figures for keywords under its name.
process.on('warning', () => process.exit(1));
console.log((await reach.doctor()).find(({ name }) => name === 'embedder').detail);

const scores = {};
for (const conversation of JSON.parse(readFileSync(file, 'utf8'))) {
  scores[conversation.id] = await recallScores(reach, conversation, DEPTHS);
}
scores.all = Object.values(scores).flat();
await reach.close();
rmSync(data, { recursive: true });

const row = (list) => ({
  questions: list.length,
  ...Object.fromEntries(means(list).map((mean, column) => [`recall@${DEPTHS[column]}`, Number(mean.toFixed(3))])),
});
console.table(Object.fromEntries(Object.entries(scores).map(([id, list]) => [id, row(list)])));
