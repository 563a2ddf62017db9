import { describe, expect, test } from 'vitest';
import { pageToMarkdown } from '#internal/documents/html/page.js';

// In these pages, every KEEP must come through and no DROP.
const words = 'the ferry left the harbour at dawn and reached the northern islands well before the weather turned, ';
const prose = (mark, count = 1) => `<p>${mark} ${words}${words}as planned.</p>`.repeat(count);
const article = `<h1>Ferries</h1>${prose('KEEP', 8)}`;
const card = (mark) =>
  `<div class="card"><h3><a href="/b">${mark} another story of the sea</a></h3><p>${words}</p></div>`;
const forum = '<link rel="canonical" href="https://a.test/threads/1">';
const count = (text, mark) => text.split(mark).length - 1;

test.each([
  [
    'navigation and adverts',
    `<nav>DROP</nav><div>${article}<div class="ad-slot">DROP</div></div><footer>DROP</footer>`,
  ],
  [
    'hidden text',
    `${article}<p hidden>DROP</p><p style="display: none">DROP</p><i class="sr-only">DROP</i><!-- DROP -->`,
  ],
  ['hidden text longer than the page', `<p>KEEP this.</p><div hidden>${prose('DROP', 3)}</div>`],
  ['an article hidden until a script runs', `<div style="visibility:hidden">${article}</div><p>Menu</p>`],
  [
    'a table beside the prose',
    `<article><div>${article}</div><table><tr><th>KEEP<th>b<tr><td>KEEP<td>2</table></article>`,
  ],
  ['a product', `<main><h1>Ferries</h1><b>KEEP $9</b><div>${prose('KEEP', 2)}</div><ul><li>KEEP 2 kg</ul></main>`],
  ['an attachment', `${article}<p><a href="/a.pdf">KEEP the timetable for the whole of the winter</a></p>`],
  ['a comment on a short post', '<h1>Ferries</h1><p>KEEP</p><div class="comments">DROP</div>'],
  ['closed tabs', `${article}<div role="tabpanel" hidden><p>KEEP</p></div>`],
  ['comments that outweigh the article', `<div>${article}</div><div id="comments">${prose('DROP', 40)}</div>`],
  ['a wrapper with a misleading name', `<div class="sidebar-layout">${article}<div class="sidebar">DROP</div></div>`],
  ['teasers after an article', `<div>${article}</div><div>${card('DROP').repeat(20)}</div>`],
  ['cards that are the article', `<article>${article}<div>${card('KEEP').repeat(10)}</div></article>`],
  [
    'a listing',
    `<nav>DROP</nav><main><h1>Ferries</h1><div class="search-results">${card('KEEP').repeat(5)}</div></main>`,
  ],
  [
    'a promoted link',
    `${article}<p>Read: <a href="/b">DROP, the story that everyone is reading</a></p>${prose('KEEP')}`,
  ],
  ['a heading over nothing', `${article}<h2>DROP</h2><div class="related"><a href="/a">DROP</a></div>`],
  [
    'a summary apart from the body',
    `<h1>Ferries</h1>${prose('KEEP')}<div><div class="entry-content">${prose('KEEP', 9)}</div></div>`,
  ],
  [
    'names within a sentence',
    `${article}<p>Built by <span class="author">KEEP</span> in <b class="date">KEEP</b>.</p>`,
  ],
  [
    'documentation',
    `${article}<section id="comments"><pre>KEEP</pre></section><aside class="note">KEEP</aside><p><a href="/api">KEEP reading in the reference of the API</a></p>`,
  ],
  [
    'a forum',
    `${forum}<h1>Ferries</h1>${`<div class="comment"><div class="user"><a class="username">KEEP</a> DROP</div><div class="userContent">${prose('KEEP')}</div><div>DROP 3 likes</div><div class="signature">DROP</div></div>`.repeat(3)}`,
  ],
  ['replies to a post of one line', `<h1>Ferries</h1><p>KEEP?</p><div class="comments">${prose('KEEP', 2)}</div>`],
  ['a fallback that doubles the page', `<div>${article}</div><noscript><main>${prose('DROP', 8)}</main></noscript>`],
  ['a thread that is only in its fallback', `<div id="app"></div><noscript>${article}</noscript>`],
  [
    'an old Chinese table layout',
    `<table><tr><td>${'<a href="/a">DROP 新闻</a> '.repeat(9)}<tr><td><table><tr><td><font>${'KEEP 渡轮清晨离开港口，在天气转坏之前顺利抵达了北方的群岛，乘客们都很满意。<br>'.repeat(9)}</table><tr><td>DROP 版权所有</table>`,
  ],
])('%s', (_, body) => {
  const { text } = pageToMarkdown(`<title>Ferries | Sea</title><body>${body}</body>`, 'https://a.test/');
  expect(text).not.toContain('DROP');
  expect(count(text, 'KEEP')).toBe(count(body, 'KEEP'));
});

describe('metadata', () => {
  const data = { '@graph': [{ headline: 'x', author: [{ name: 'Ann' }], datePublished: '2024-03-05T23:00:00-08:00' }] };
  test.each([
    `<script type="application/ld+json">${JSON.stringify(data)}</script>`,
    '<meta name="author" content="Ann"><meta property="article:published_time" content="2024-03-05">',
    '<span class="byline">By Ann</span><time>March 5, 2024</time>',
    '<span class="author">作者：Ann</span><div>2024年3月5日 08:30</div>',
  ])('is read from %s', (markup) => {
    const page = pageToMarkdown(`<title>Ferries | Sea</title>${markup}${article}`);
    expect(page).toMatchObject({ title: 'Ferries', author: 'Ann', date: '2024-03-05' });
    expect(page.text).not.toContain('# Ferries');
  });

  test("the site's name is not taken for the title", () => {
    expect(pageToMarkdown('<title>Sea - Ferries in winter</title><h1>Sea</h1>').title).toBe('Sea - Ferries in winter');
  });
});

test.each([
  ['an article with a login box', `<form>Sign in <input type="password"></form>${article}`],
  ['an article with a warning', `<noscript>Please enable JavaScript</noscript><script></script>${article}`],
  ['a short page with a script', '<script></script><p>营业中</p>'],
])('%s has no obstacle', (_, html) => expect(pageToMarkdown(html).obstacle).toBeUndefined());
