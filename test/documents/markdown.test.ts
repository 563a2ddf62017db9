import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { pageToMarkdown } from '#internal/documents/html/page.js';

const convert = (html) => pageToMarkdown(`<title>Page</title><main>${html}</main>`, 'https://a.test/docs/page').text;

test.each([
  ['headings', '<h2><b>One</b> <a href="#one">¶</a></h2><p>Text</p>', '## One\n\nText'],
  [
    'a heading that links back to the contents',
    '<h2><a class="toc-backref" href="#a">Use</a></h2><p>It</p>',
    '## Use\n\nIt',
  ],
  ['emphasis', '<p>a<b> bold </b><i>it</i> <b>x</b><b>y</b> <del>old</del></p>', 'a **bold** *it* **xy** ~~old~~'],
  ['line breaks', '<p>one<br>two<br><br><br>three</p>', 'one\ntwo\n\nthree'],
  ['powers', '<p>10<sup>2</sup> H<sub>2</sub>O</p>', '10<sup>2</sup> H<sub>2</sub>O'],
  ['nested lists', '<ol start="9"><li>a<ul><li>b</ul><li>c</li><ol><li>d</ol></ol>', '9. a\n   - b\n10. c\n    1. d'],
  ['items left open', '<ul><li><font>a<li><font>b</ul>', '- a\n- b'],
  ['tasks', '<ul><li><input type="checkbox" checked> done<li><input type="checkbox">not</ul>', '- [x] done\n- [ ] not'],
  ['quotes', '<blockquote><p>a</p><blockquote>b</blockquote></blockquote>', '> a\n>\n> > b'],
  ['code in a list', '<ul><li>Run<pre>a\n  b</pre></ul>', '- Run\n\n  ```\n  a\n    b\n  ```'],
  [
    'code with its language, its comments and no line numbers',
    '<pre><button>Copy</button><code class="language-js"><span class="ln">1</span>a <span class="comment">// b</span>\n```</code></pre>',
    '````js\na // b\n```\n````',
  ],
  [
    'code in a block a line',
    '<div class="highlight-python"><pre><div>a</div><div> b</div></pre></div>',
    '```python\na\n b\n```',
  ],
  ['inline code', '<p><code>a_b*</code> <code>`</code></p>', '`a_b*` `` ` ``'],
  [
    'tables',
    '<table><caption>Sums</caption><tr><th colspan="2">A<th>B<tr><td rowspan="2">a|b<td>1<td class="date">2<tr><td>3<td>x<br>y</table>',
    'Sums\n\n| A |  | B |\n| --- | --- | --- |\n| a\\|b | 1 | 2 |\n|  | 3 | x y |',
  ],
  [
    'cells left open',
    '<table><tr><td><font>a<td><font>b<tr><td><font>c<td>d</table>',
    '| a | b |\n| --- | --- |\n| c | d |',
  ],
  ['layout tables', '<table><tr><td><p>a</p></td><td><table><tr><td>b</table></table>', 'a\n\nb'],
  [
    'links',
    '<p>See <a href="../a (1)">this</a>, <a href="javascript:go()">that</a> or <a href="#x">below</a> for the rest.</p>',
    'See [this](https://a.test/a%20%281%29), that or below for the rest.',
  ],
  ['Chinese in a link', '<a href="/%E6%BD%AE?q=%D6%D0">A</a>', '[A](https://a.test/潮?q=%D6%D0)'],
  ['a base', '<base href="/v2/"><a href="a">A</a>', '[A](https://a.test/v2/a)'],
  ['a link round blocks', '<a href="/p"><h3>Pen</h3><p>Blue</p></a>', '### [Pen](https://a.test/p)\n\nBlue'],
  [
    'lazy images, and no icons',
    '<img src="data:image/gif;base64,R0" data-src="a.png" alt="A"><img src="t.gif" width="1" height="1"><img src="e.png" alt="😀">',
    '![A](https://a.test/docs/a.png)😀',
  ],
  ['captions', '<figure><img src="/a.png"><figcaption>A bay</figcaption></figure>', '![A bay](https://a.test/a.png)'],
  [
    'KaTeX',
    '<p>So <span class="katex"><math><mi>x</mi><annotation encoding="application/x-tex">x_1</annotation></math><span>x1</span></span></p>',
    'So $x_1$',
  ],
  ['MathJax', '<script type="math/tex; mode=display">a^2</script>', '$$a^2$$'],
  ['MathML', '<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>', '$\\frac{1}{x^{2}}$'],
  ['TeX as written', '<p>Let \\(a_1 * b\\) be $c_{i} * d$.</p>', 'Let \\(a_1 * b\\) be $c_{i} * d$.'],
  [
    'text that looks like Markdown',
    '<p># 2*3 snake_case &lt;b&gt; [a](b)</p><p>1. x</p>',
    '\\# 2\\*3 snake_case \\<b> [a\\](b)\n\n1\\. x',
  ],
])('%s', (_, html, markdown) => expect(convert(html)).toBe(markdown));

test('no tag soup throws', async () => {
  const tags =
    'a b p div li ul ol table tr td th pre code h1 h2 math mfrac img br figure figcaption blockquote main svg';
  const tag = fc.constantFrom(...tags.split(' '));
  const attribute = fc.constantFrom(
    '',
    'href="http://["',
    'class="comment"',
    'hidden',
    'colspan=-1',
    'class=post-body',
  );
  const piece = fc.oneof(
    fc.tuple(tag, attribute).map(([name, more]) => `<${name} ${more}>`),
    tag.map((name) => `</${name}>`),
    fc.constantFrom('Page', 'Some words. '.repeat(30)),
    fc.string(),
  );
  const property = fc.property(fc.array(piece, { size: 'medium' }), (pieces) => {
    expect(convert(pieces.join(''))).toBeTypeOf('string');
  });
  await fc.assert(property, { seed: 3, numRuns: 500 });
});
