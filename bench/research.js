// Input tokens of a research task over six real pages, beside the AI SDK's default loop given whole pages.
//   npm install --prefix bench/peers
//   node bench/research.js PAGES_FOLDER [TASKS]
// PAGES_FOLDER holds ID.html.gz and truth.json. One scripted researcher drives both loops: it reads the pages one by
// one, and if the fact that it wants has not turned up, searches every page that was cut short.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { createRuntime } from 'agent-reach';
import { call, scriptedServer } from 'agent-reach/testing';
import { digest } from '#internal/journal/chain.js';
import { countTokens, research, toMarkdown } from './peers/research.js';

const PAGES_A_TASK = 6;
const instructions = 'Answer from the sources and name them.';
const [folder, tasks = 60] = process.argv.slice(2);
if (!folder) throw new Error('Usage: node bench/research.js PAGES_FOLDER [TASKS]');

const truths = JSON.parse(readFileSync(join(folder, 'truth.json'), 'utf8'));
const bytesOf = (id) => gunzipSync(readFileSync(join(folder, `${id}.html.gz`)));
const site = createServer((request, response) => {
  const id = request.url.slice(1);
  response.setHeader('content-type', `text/html; charset=${truths[id].encoding}`);
  response.end(bytesOf(id));
});
await once(site.listen(0, '127.0.0.1'), 'listening');
const host = `127.0.0.1:${site.address().port}`;

let job;
const model = await scriptedServer(({ turn, messages }) => {
  if (turn < PAGES_A_TASK) return call('webpage_to_markdown', { url: job.urls[turn] });
  const results = messages.filter(({ role }) => role === 'tool').map(({ text }) => text);
  if (results.some((text) => text.includes(job.fact))) return 'Found.';
  const handles = results.flatMap((text) => /read_artifact\(\{"handle":"(\w+)"/.exec(text)?.[1] ?? []);
  if (turn > PAGES_A_TASK || handles.length === 0) return 'Not found.';
  return handles.map((handle) => call('read_artifact', { handle, query: job.query }));
});

const data = mkdtempSync(join(tmpdir(), 'reach-bench-'));
const reach = await createRuntime({
  data,
  providers: { mock: { baseUrl: model.baseUrl } },
  model: 'mock/mock',
  network: { allow: [host] },
  agents: { researcher: { instructions, tools: ['webpage_to_markdown'] } },
});

/** The peer runs twice: given all of each page as Markdown, and given all of the main content as we extract it. */
function wholePage(url) {
  const id = url.split('/').at(-1);
  return toMarkdown(new TextDecoder(truths[id].encoding).decode(bytesOf(id)));
}

const pages = new Map();
for (const id of Object.keys(truths).sort((a, b) => digest(a).localeCompare(digest(b)))) {
  if (pages.size === tasks * PAGES_A_TASK) break;
  const url = `http://${host}/${id}`;
  const result = await reach.tools.call('webpage_to_markdown', { url, max_length: 10_000_000 });
  if (result.status === 'ok') pages.set(url, result.data.markdown);
}

/** The fact is a line from the last fifth of the longest page; the query is four of its words, or eight characters. */
function jobFor(urls) {
  const longest = urls.map((url) => pages.get(url)).sort((a, b) => b.length - a.length)[0];
  const sentences = (text) => text.match(/[\p{L}][\p{L} ,，]{30,100}/gu) ?? [];
  const fact = sentences(longest.slice(longest.length * 0.8))[0] ?? sentences(longest).at(-1);
  const words = fact.split(/[ ,]+/).sort((a, b) => b.length - a.length);
  return { urls, fact, query: words.length > 3 ? words.slice(0, 4).join(' ') : fact.slice(0, 8) };
}

async function measure(run) {
  model.requests.length = 0;
  const found = (await run()) === 'Found.';
  const sent = model.requests.map(({ prompt, messages }) => [
    prompt.system,
    JSON.stringify(prompt.tools),
    ...messages.map(({ text, reply }) => text ?? JSON.stringify(reply.calls)),
  ]);
  const tokens = sent.flat().reduce((sum, text) => sum + countTokens(text), 0);
  const appends = sent.every((parts, at) => at === 0 || sent[at - 1].every((part, n) => part === parts[n]));
  return { tokens, found, appends };
}

const rows = [];
const urls = [...pages.keys()];
for (let from = 0; from + PAGES_A_TASK <= urls.length; from += PAGES_A_TASK) {
  job = jobFor(urls.slice(from, from + PAGES_A_TASK));
  const input = `What do these say about ${job.query}? ${job.urls.join(' ')}`;
  const ours = await measure(async () => (await reach.run({ input })).output);
  const peer = (readPage) => measure(() => research({ baseUrl: model.baseUrl, instructions, input, readPage }));
  rows.push({ ours, content: await peer((url) => pages.get(url)), whole: await peer(wholePage) });
}

const total = (side) => rows.reduce((sum, row) => sum + row[side].tokens, 0);
const summary = (side) => ({
  'input tokens a task': Math.round(total(side) / rows.length),
  'ours over theirs': +(total('ours') / total(side)).toFixed(2),
  'fact reached': `${rows.filter((row) => row[side].found).length} of ${rows.length}`,
  'each request extends the last': rows.every((row) => row[side].appends),
});
console.table({
  'agent-reach': summary('ours'),
  'AI SDK, whole pages': summary('whole'),
  'AI SDK, whole main content': summary('content'),
});

await Promise.all([reach.close(), model.close()]);
site.close();
rmSync(data, { recursive: true });
