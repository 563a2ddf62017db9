// What is measured. A job calls one method of a way, and is left out for a way that lacks that method.
import { strict as assert } from 'node:assert';

const WORDS = 'the launch 发布 is late 延迟 because payment 支付 provider needs two 两周 more weeks'.split(' ');

/** Words in two scripts, the same for the same `seed`. */
export function prose(words, seed = 0) {
  return Array.from({ length: words }, (_, at) => `${WORDS[(at * 7 + seed) % WORDS.length]} `);
}

/** About this many characters of prose. */
export function textOf(chars, seed) {
  return prose(chars / 5, seed).join('');
}

/** The model reads from a task's input what it is to do. */
export function inputOf({ steps, input, result, words, gapMs, tool }) {
  return `<${JSON.stringify({ steps, result, words, gapMs, tool }).replaceAll('"', "'")}> ${textOf(input)}`;
}

/** The usual task: three reads of a file, then a streamed reply. */
export const USUAL = { steps: 3, input: 1000, result: 2000, words: 100, turns: 1, gapMs: 0, tool: 'read_file' };

/** How many tasks run at once, which is also the default of `reach batch`. */
export const LANES = 8;

const task = (title, count, change) => ({ title, count, shape: { ...USUAL, ...change } });

/** `count` is how many tasks make one round. */
export const TASKS = {
  task: task('3 calls, 1 KB in, 2 KB results, 100 words out', 120),
  steps: task('30 calls', 16, { steps: 30 }),
  input: task('10 KB in', 64, { input: 10_000 }),
  result: task('20 KB results', 48, { result: 20_000 }),
  reply: task('1,000 words out', 32, { words: 1000 }),
  thread: task('Threads of 10 tasks', 80, { turns: 10 }),
  paced: task('Words 2 ms apart', 24, { gapMs: 2 }),
};

/** What a store holds at the usual size. `seed` in project.js makes it. */
export const STORED = { tasks: 25, memories: 100, documents: 5, approvals: 5 };

/** A repeated query would be answered from a cache. */
const freshQuery = () => `payment 延迟 ${Math.random()}`;

const feature = (title, count, run) => ({ title, count, run });

/** `run` gets the way's method of the job's name, the store's size (1 or 10), and the id of a task of that size. */
export const FEATURES = {
  trace: feature('Trace (3 calls)', 60, async (trace, size, id) => {
    assert.equal((await trace(id)).children.length, 2 * USUAL.steps * size + 1);
  }),
  export: feature('Export (3 calls)', 60, async (record, _, id) => {
    assert.equal((await record(id)).events.at(-1).type, 'task.finished');
  }),
  replay: feature('Replay (3 calls)', 30, async (replay, _, id) => {
    assert.equal((await replay(id)).same, true);
  }),
  list: feature('List tasks (10)', 60, async (list, size) => {
    assert.equal((await list(10 * size)).length, 10 * size);
  }),
  usage: feature('Usage (25 tasks)', 20, async (usage, size) => {
    assert.ok((await usage()).total.tasks >= STORED.tasks * size);
  }),
  verify: feature('Verify the audit (25 tasks)', 10, async (verify) => {
    assert.equal((await verify()).ok, true);
  }),
  knowledge: feature('Search knowledge (5 documents)', 60, async (search) => {
    assert.ok((await search(freshQuery())).length > 0);
  }),
  recall: feature('Search memory (100 notes)', 60, async (search) => {
    assert.ok((await search(freshQuery())).length > 0);
  }),
  remember: feature('Add a memory (200 bytes)', 60, async (add, size) => {
    assert.ok((await add(`${Math.random()} ${textOf(200 * size)}`)).id);
  }),
  call: feature('Call a tool (2 KB)', 60, async (call, size) => {
    const { content } = await call('read_file', { path: `${USUAL.result * size}-0.txt` });
    assert.equal(content, textOf(USUAL.result * size));
  }),
  approve: feature('Ask and approve (5 others wait)', 30, async (approve) => {
    const output = await approve(inputOf({ ...USUAL, steps: 1, tool: 'list_files' }));
    assert.equal(output.trim(), prose(USUAL.words).join('').trim());
  }),
};
