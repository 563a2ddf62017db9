import { expect, test } from 'vitest';
import { app, code, end, field, start } from './dify-app.js';
import { change, open, variable, when } from './dify-run.js';

/** A node whose `value` is this one. */
const given = (value) => code(`function main() { return { value: ${JSON.stringify(value)} }; }`);

test.for([
  ['terminated', [[1], null, [2, 3]], [1, 2, 3]],
  ['terminated', [[1], 2], [[1], 2]],
  ['terminated', [null, null], [null, null]],
  ['continue-on-error', [[1], 'fail', [2]], [1, 2]],
  ['continue-on-error', [1, 'fail'], [1, null]],
  ['remove-abnormal-output', [1, 'fail', null], [1, null]],
])('an iteration (%s) over %j gives %j', async ([error_handle_mode, items, all]) => {
  const pass = code('function main({ x }) { if (x == "fail") throw Error("no"); return { x }; }', { x: 'every.item' });
  const nodes = {
    begin: start(),
    list: given(items),
    every: {
      type: 'iteration',
      iterator_selector: ['list', 'value'],
      output_selector: ['pass', 'x'],
      error_handle_mode,
    },
    first: { type: 'iteration-start', parentId: 'every' },
    pass: { ...pass, parentId: 'every' },
    done: end({ all: 'every.output' }),
  };
  const { output } = await open(app(nodes, ['begin > list > every > done', 'first > pass']));
  expect(await output('go')).toEqual({ all });
});

test('an assigner leaves a variable as it is when its source is null', async () => {
  const source = ['none', 'value'];
  const items = [
    change('conversation.name', 'over-write', source),
    change('conversation.said', 'append', source),
    change('conversation.n', '+=', source),
  ];
  const nodes = {
    begin: start(),
    none: given(null),
    keep: { type: 'assigner', version: '2', items },
    done: end({ name: 'conversation.name', said: 'conversation.said', n: 'conversation.n' }),
  };
  const conversation_variables = [
    variable('name', 'string', 'Ann'),
    variable('said', 'array[string]', ['hi']),
    variable('n', 'number', 1),
  ];
  const { output } = await open(app(nodes, undefined, { conversation_variables }));
  expect(await output('go')).toEqual({ name: 'Ann', said: ['hi'], n: 1 });
});

test('an aggregator passes over the variable of a loop that did not run', async () => {
  const loop_variables = [{ label: 'draft', var_type: 'string', value_type: 'constant', value: 'looped' }];
  const nodes = {
    begin: start(field('x')),
    check: { type: 'if-else', conditions: [when('begin.x', 'is', 'loop')] },
    again: { type: 'loop', loop_count: 1, loop_variables },
    first: { type: 'loop-start', parentId: 'again' },
    other: given('direct'),
    join: { type: 'variable-aggregator', variables: ['again.draft', 'other.value'].map((path) => path.split('.')) },
    done: end({ took: 'join.output' }),
  };
  const { output } = await open(app(nodes, ['begin > check:true > again > join > done', 'check:false > other > join']));
  expect([await output('loop'), await output('no')]).toEqual([{ took: 'looped' }, { took: 'direct' }]);
});

test.for(['true', '1', true, '{{#yes.value#}}'])('a true value is %j', async (operand) => {
  const nodes = {
    begin: start(),
    yes: given(true),
    check: { type: 'if-else', conditions: [{ ...when('yes.value', 'is', operand), varType: 'boolean' }] },
    done: end({ holds: 'check.result' }),
  };
  const { output } = await open(app(nodes, ['begin > yes > check:true > done']));
  expect(await output('go')).toEqual({ holds: true });
});

const byExtension = { enabled: true, conditions: [{ key: 'extension', comparison_operator: 'end with', value: 'x' }] };
test.for([
  ['file', ['a.docx', 'b.pdf'], { filter_by: byExtension }, ['a.docx']],
  [
    'file',
    ['a.md', 'b.md', 'c.txt'],
    { order_by: { enabled: true, key: 'extension', value: 'desc' } },
    ['c.txt', 'a.md', 'b.md'],
  ],
  ['boolean', [true, false], { order_by: { enabled: true } }, [false, true]],
])('a list of %s %j under %j is %j', async ([type, items, operations, result]) => {
  const pick = { type: 'list-operator', variable: ['list', 'value'], var_type: `array[${type}]`, ...operations };
  const { output } = await open(
    app({ begin: start(), list: given(items), pick, done: end({ result: 'pick.result' }) }),
  );
  expect(await output('go')).toEqual({ result });
});
