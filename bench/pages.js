// Quality and CPU of page conversion, beside other JavaScript libraries in the same run.
//   npm install --prefix bench/pages-peers
//   node bench/pages.js PAGES_FOLDER SCORER [CONVERTER…]
// PAGES_FOLDER holds ID.html.gz and truth.json; SCORER is a module that exports scoreBySource(outputs, truths).
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { decodeText } from '#internal/documents/decode.js';
import { documentToText } from '#internal/documents/document.js';

const WARM_UP_PAGES = 20;
const [folder, scorer, ...chosen] = process.argv.slice(2);
if (!scorer) throw new Error('Usage: node bench/pages.js PAGES_FOLDER SCORER [CONVERTER…]');

const { scoreBySource } = await import(pathToFileURL(scorer));
const truths = JSON.parse(readFileSync(join(folder, 'truth.json'), 'utf8'));
const pages = Object.entries(truths).map(([id, { url, encoding }]) => ({
  id,
  url: url?.startsWith('http') ? url : 'https://example.com/',
  contentType: `text/html; charset=${encoding}`,
  bytes: gunzipSync(readFileSync(join(folder, `${id}.html.gz`))),
}));

const converters = {
  // As the tool does it, through a worker thread. A page that it would refuse scores as empty.
  'agent-reach': async ({ bytes, url, contentType }) => {
    const { text, obstacle, movedTo } = await documentToText(bytes, { url, contentType });
    return obstacle || movedTo ? '' : text;
  },
};
const isAlone = chosen.join() === 'agent-reach';
const { peers } = isAlone ? { peers: {} } : await import('./pages-peers/peers.js');
for (const [name, convert] of Object.entries(peers)) {
  converters[name] = ({ bytes, url, contentType }) => convert(decodeText(bytes, { contentType, html: true }), url);
}

/** CPU time is that of the whole process, so it counts worker threads and garbage collection. */
async function run(convert) {
  for (const page of pages.slice(0, WARM_UP_PAGES)) await convert(page).catch(() => {});
  const outputs = {};
  let threw = 0;
  const start = process.cpuUsage();
  for (const page of pages) outputs[page.id] = await convert(page).catch(() => void threw++);
  const { user, system } = process.cpuUsage(start);
  const scores = Object.entries(scoreBySource(outputs, truths)).map(([source, { f1 }]) => [source, +f1.toFixed(3)]);
  return { ...Object.fromEntries(scores), 'CPU ms': +((user + system) / 1000 / pages.length).toFixed(1), threw };
}

const results = {};
for (const name of chosen.length > 0 ? chosen : Object.keys(converters)) results[name] = await run(converters[name]);
console.table(results);
