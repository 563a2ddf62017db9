// What the console costs a browser: its first load, and the main thread's CPU for each frame of scrolling through a
// long task and a long list. A frame at 60 Hz has 16.7 ms.
//   node bench/console.js CHROMIUM [TASKS]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { createRuntime, defineTool } from 'agent-reach';
import { serve } from 'agent-reach/server';
import { call, scriptedModel } from 'agent-reach/testing';
import { pino } from 'pino';
import { chromium } from 'playwright-core';

const KEY = 'the-key-of-this-benchmark';
const FRAMES = 120;
const [executablePath = '/usr/bin/chromium', tasks = '100000'] = process.argv.slice(2);

const data = mkdtempSync(join(tmpdir(), 'reach-'));
const lookup = defineTool({
  name: 'lookup',
  description: 'Look up',
  input: { type: 'object' },
  effect: 'read',
  run: ({ key }) => `Found ${key}`,
});
const turn = (number) => Array.from({ length: 5 }, (_, at) => call('lookup', { key: `${number}.${at}` }));
const long = {
  model: scriptedModel([...Array.from({ length: 182 }, (_, at) => turn(at)), 'Done.']),
  tools: [lookup],
  limits: { steps: 200, tokens: 1e9 },
};
const reach = await createRuntime({
  data,
  workspace: `${data}/w`,
  embedder: 'none',
  model: scriptedModel(['Done.']),
  agents: { short: {}, long },
});

copy((await reach.run({ agent: 'short', input: 'Where is my order?' })).id, Number(tasks) - 2);
const { id } = await reach.run({ agent: 'long', input: 'Look everything up', thread: 'long' });
const events = (await reach.task(id).journal()).length;

/** Copies a task's rows, which is far quicker than running it so often. */
function copy(original, times) {
  const database = new DatabaseSync(join(data, 'reach.db'));
  database.exec(`
    WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ${times})
    INSERT INTO tasks (id, owner, agent, origin, status, epoch, created_at, stopped_at, summary)
      SELECT 'copy' || n, owner, agent, origin, status, epoch, created_at, stopped_at, summary
      FROM copies, tasks WHERE id = '${original}';
    INSERT INTO events (task, seq, at, type, path, payload, hash)
      SELECT id, seq, at - 60000, type, path, payload, hash FROM tasks, events WHERE task = '${original}' AND id <> task`);
  database.close();
}

const server = await serve(reach, { port: 0, adminKey: KEY, log: pino({ enabled: false }) });
const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
const session = await page.context().newCDPSession(page);
await session.send('Performance.enable', { timeDomain: 'threadTicks' });

async function cpuOf(work) {
  const read = async () =>
    (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value;
  const before = await read();
  await work();
  return ((await read()) - before) * 1000;
}

/** Scrolls three rows a frame. */
async function perFrame(selector, pixels) {
  async function scroll(box, [frames, step]) {
    for (let frame = 0; frame < frames; frame++) {
      box.scrollBy(0, step);
      await new Promise(requestAnimationFrame);
    }
  }
  return (await cpuOf(() => page.locator(selector).evaluate(scroll, [FRAMES, pixels]))) / FRAMES;
}

async function measure(view, path, ready, box) {
  const openMs = await cpuOf(() => page.goto(`${server.url}/#/${path}`).then(() => page.waitForSelector(ready)));
  return { view, openMs: Math.round(openMs), frameMs: (await perFrame(box, box === '.turns' ? -100 : 100)).toFixed(1) };
}

await page.goto(`${server.url}/#key=${KEY}`);
await page.waitForSelector('textarea');
const loaded = await page.evaluate(() =>
  performance
    .getEntries()
    .filter(({ name }) => !name.includes('/v1/'))
    .map((entry) => entry.encodedBodySize ?? 0),
);
console.log(`First load: ${Math.round(loaded.reduce((sum, bytes) => sum + bytes) / 1000)} KB gzipped`);

const rows = [
  await measure(`Waterfall of ${events} events`, `tasks/${id}`, '.span-line', '.virtual'),
  await measure('Its events', `tasks/${id}?view=events`, '.event-row', '.virtual'),
  await measure('Its chat', 'chat/long', '.markdown', '.turns'),
  await measure(`List of ${tasks} tasks`, 'tasks', 'a.task-row', '.virtual'),
];
await page.locator('.virtual').evaluate(async (box, all) => {
  while (!box.querySelector(`[aria-posinset="${all}"]`)) {
    box.scrollTo(0, box.scrollHeight);
    await new Promise(requestAnimationFrame);
  }
}, tasks);
rows.push({ view: 'The same, all loaded', frameMs: (await perFrame('.virtual', -100)).toFixed(1) });
console.table(rows);
await browser.close();

const before = process.cpuUsage();
const { total } = await reach.activity.overview();
const { user, system } = process.cpuUsage(before);
console.log(`The overview of ${total.tasks} tasks: ${Math.round((user + system) / 1000)} ms of the server's CPU`);
await server.close();
rmSync(data, { recursive: true });
