import { expect, test } from 'vitest';
import { z } from 'zod';
import { PROSE_GRAMMAR, replyGrammar } from '#internal/models/local/grammar.js';
import { localRuntime } from '#internal/models/local/runtime.js';

const TAG = '<tool_call>';
const { llama } = await localRuntime();

/** Whether llama.cpp itself lets a model write the text. */
async function allows(grammar, text) {
  return (await llama.createGrammar({ grammar }))._testText(text);
}

const tree = z.object({
  name: z.string(),
  get children() {
    return z.array(tree).optional();
  },
});

test.for([
  ['required keys', z.object({ a: z.string(), b: z.int() }), [{ a: '"中\n\\', b: -3 }], [{ a: '' }, { a: '', b: 1.5 }]],
  [
    'optional keys',
    z.object({ a: z.boolean().optional(), b: z.number().optional() }),
    [{}, { b: 1.5e-9 }, { a: true, b: 0 }],
    [{ c: 1 }, { a: 'true' }],
  ],
  ['choices', z.object({ 'a"\\': z.enum(['是', 'x"\\']) }), [{ 'a"\\': '是' }, { 'a"\\': 'x"\\' }], [{ 'a"\\': '否' }]],
  ['unions', z.object({ a: z.array(z.int()).nullable() }), [{ a: null }, { a: [] }, { a: [1, 2] }], [{ a: ['1'] }]],
  ['free values', z.object({ a: z.record(z.string(), z.unknown()) }), [{ a: { x: [{ y: null }] } }], [{ a: [] }]],
  ['recursion', tree, [{ name: 'a', children: [{ name: 'b', children: [] }] }], [{ name: 'a', children: [{}] }]],
])('a call is held to its schema: %s', async ([, schema, good, bad]) => {
  const grammar = replyGrammar(TAG, [{ name: 'tool', description: '', parameters: z.toJSONSchema(schema) }]);
  const verdicts = (values) =>
    Promise.all(
      values.map((args) => allows(grammar, `<tool_call>\n{"name": "tool", "arguments": ${JSON.stringify(args)}}`)),
    );

  expect(await verdicts(good)).not.toContain(false);
  expect(await verdicts(bad)).not.toContain(true);
});

test('with an output schema, a reply is a call to a real tool or an answer that fits', async () => {
  const grammar = replyGrammar(TAG, [{ name: '查询', description: '', parameters: {} }], { type: 'integer' });

  expect(await allows(grammar, '<tool_call>[{"name": "查询", "arguments": {}}')).toBe(true);
  expect(await allows(grammar, '42')).toBe(true);
  expect(await allows(grammar, '<tool_call>{"name": "other", "arguments": {}}')).toBe(false);
  expect(await allows(grammar, 'It is 42')).toBe(false);
});

test('prose is any text that does not begin like a call', async () => {
  expect(await allows(PROSE_GRAMMAR, '林伟 <leads>\nit.')).toBe(true);
  expect(await allows(PROSE_GRAMMAR, '<tool_call>')).toBe(false);
});
