import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExpression } from '#internal/orchestration/workflow/expression.js';
import { template } from '#internal/orchestration/workflow/template.js';

const values = {
  n: 7,
  s: ' Ab,c ',
  价格: 2.5,
  none: null,
  rows: [
    { id: 'b', n: 2 },
    { id: 'a', n: 10 },
  ],
};
const lookup = (name) => values[name];
const valueOfExpression = (source) => parseExpression(source).evaluate(lookup);

test.each([
  ['1 + 2 * 3 - -n % 4', 10],
  ['(价格 > 2 && !none) ? "dear" : "cheap"', 'dear'],
  ['n == "7"', false],
  ['rows[0] == { n: 2, id: "b" }', true],
  ['0 * -1 == 0', true],
  ['none.a.b ?? rows[5]?.id ?? "nothing"', 'nothing'],
  ['s.trim().toLowerCase().split(",").at(-1)', 'c'],
  ['s.replaceAll("A", "$&$&")', ' $&$&b,c '],
  ['none.includes("a")', null],
  ['rows.filter(row => row.n > n).map((row, at) => row.id + at)', ['a0']],
  ['rows.includes({ id: "a", n: 10 })', true],
  ['sort(rows.map(row => row.n + 1))', [3, 11]],
  ['reverse(sort(rows, row => row.id))[0].id', 'b'],
  ['[sum([1, 2]), min(3, 1), max([3, 10]), round(2.345, 1), floor(2.9), abs(-2)]', [3, 1, 10, 2.3, 2, 2]],
  ['[empty(none), empty([]), empty({}), empty(""), empty(0)]', [true, true, true, true, false]],
  ['parse("Here: [1, 2]") + unique([3, 3])', [1, 2, 3]],
  ['merge(rows[0], { n: number(" 5") })', { id: 'b', n: 5 }],
  [
    '[keys(rows[0]), values(rows[0]), json("a"), text(none), urlEncode("a b&")]',
    [['id', 'n'], ['b', 2], '"a"', '', 'a%20b%26'],
  ],
  ['[rows.constructor, s.__proto__, rows[0]["toString"], rows.map]', [null, null, null, null]],
])('%s', (source, expected) => {
  expect(valueOfExpression(source)).toEqual(expected);
});

test.each([
  ['s > 3', /cannot be compared/],
  ['none * 2', /null is not a number/],
  ['1 / 0', /not a number/],
  ['number("")', /not a number/],
  ['n.trim()', /7 has no method trim/],
  ['n = 3', /compare with ==/],
  ['n > 1 and n < 9', /joined with && and \|\|/],
  ['{{ n }}', /without \{\{/],
  ['rows.push(1)', /no method "push"/],
  ['eval("1")', /no function "eval"/],
  ['s["trim"]()', /by name/],
  ['(x => x)(1)', /by name/],
  ['rows.map(f => f(f))', /no function "f"/],
  ['new Date()', /not supported/],
  ['/a+/', /not supported/],
])('%s is refused', (source, message) => {
  expect(() => valueOfExpression(source)).toThrow(message);
});

test('a formula knows the names that it reads, without those of its own callbacks', () => {
  expect([...parseExpression('rows.map(row => row.n * n + { s: 1 }.s)').names].sort()).toEqual(['n', 'rows']);
});

test('a template keeps the type of a lone expression, and joins anything else as text', () => {
  const filled = template.parse({ a: ['{{ n }}', '{{n}}{{none}} {{ { a: { b: n }} }}', '{{ "{{" }} n }}', '', 1] });
  expect(filled.evaluate(lookup)).toEqual({ a: [7, '7 {"a":{"b":7}}', '{{ n }}', '', 1] });
});

test.each(['{{ n }}, and', "{{ n }}'s", '{{ n }}/{{ n }}', '{{ n }}"', '{{ n }}。', '{{ n }}`', '{{ n }}#@\\'])(
  'the text round %s is not read as code',
  (text) => {
    expect(template.parse(text).evaluate(lookup)).toBe(text.replaceAll('{{ n }}', '7'));
  },
);

test('any value passes through a template unchanged, whatever it looks like', async () => {
  const [whole, within] = [template.parse('{{ x }}'), template.parse('<{{ x }}>')];
  const tricky = fc.string({ unit: fc.constantFrom('{{', '}}', 'x', '$&', '\\', '"', '中') });
  const check = (x) => whole.evaluate(() => x) === x && within.evaluate(() => x) === `<${x}>`;
  await fc.assert(fc.property(tricky, check), { seed: 1 });
});
