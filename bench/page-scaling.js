// How the cost of converting a page grows with its size, on ordinary and on awkward markup.
//   node bench/page-scaling.js
// Each case runs in a process of its own. Linear growth is a ratio of about 10 or less.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { pageToMarkdown } from '#internal/documents/html/page.js';

const USUAL_BYTES = 300_000;
const SENTENCE = 'The river rose through the night, and by morning the lower town had moved its boats uphill. ';
const fill = (unit, bytes) => unit.repeat(Math.ceil(bytes / unit.length));
const nest = (open, depth) => (bytes) => open.repeat(depth) + fill(`<p>${SENTENCE}</p>`, bytes);
const repeat =
  (unit, before = '') =>
  (bytes) =>
    before + fill(unit, bytes);

const SHAPES = {
  article: repeat(`<h2>Day</h2><p>${SENTENCE}<a href="/a">More</a> <b>now</b>.</p><pre>x = 1</pre>`),
  listing: repeat(`<div class="card"><h3><a href="/p">A headline of some length</a></h3><p>${SENTENCE}</p></div>`),
  forum: repeat(
    `<div class="post"><div class="user">Posts: 4</div><div>${SENTENCE}</div></div>`,
    '<link rel="canonical" href="/forum/1">',
  ),
  table: repeat('<tr><td>12</td><td>a | b</td><td><a href="/c">c</a></td></tr>', '<table>'),
  'one paragraph': repeat('<b>a</b> * <i>b</i> &amp; [c] $x '),
  'one text': repeat('\\( $a _ * [ &lt; '),
  spaces: repeat(' \u00a0', '<p>a<pre>b'),
  spans: repeat('<tr><td colspan="999" rowspan="999">a</td><td>b</td></tr>', '<table>'),
  'stray end tags': repeat('</b></p></span>a', '<div>'.repeat(200)),
  'deep blocks': nest('<div class="a">', 400),
  'deep quotes': nest('<blockquote><ul><li>', 130),
  'deep tables': nest('<table><tr><td>a</td></tr><tr><td>', 130),
  'deep inline': (bytes) => '<span class="user"><a href="/a"><i>a'.repeat(130) + fill('<u>b</u> ', bytes),
  'absurd nesting': repeat('<div>'),
};

function measure(shape, bytes) {
  const convert = (html) => {
    try {
      pageToMarkdown(html, 'https://example.com/');
      return 'converted';
    } catch (error) {
      return error.code ?? error.message;
    }
  };
  const html = SHAPES[shape](bytes);
  convert(SHAPES[shape](20_000));
  const memory = process.memoryUsage.rss();
  const start = process.cpuUsage();
  const outcome = convert(html);
  const { user, system } = process.cpuUsage(start);
  const mb = (process.resourceUsage().maxRSS * 1024 - memory) / 1e6;
  return { outcome, ms: Math.round((user + system) / 1000), mb: Math.max(0, Math.round(mb)) };
}

function compare(shape) {
  const [usual, large] = [USUAL_BYTES, USUAL_BYTES * 10].map((bytes) =>
    JSON.parse(execFileSync(process.execPath, [fileURLToPath(import.meta.url), shape, String(bytes)])),
  );
  const ratio = +(large.ms / Math.max(usual.ms, 1)).toFixed(1);
  return {
    outcome: large.outcome,
    'CPU ms': usual.ms,
    'ms at 10x': large.ms,
    ratio,
    MB: usual.mb,
    'MB at 10x': large.mb,
  };
}

const [shape, bytes] = process.argv.slice(2);
if (shape) console.log(JSON.stringify(measure(shape, Number(bytes))));
else console.table(Object.fromEntries(Object.keys(SHAPES).map((name) => [name, compare(name)])));
