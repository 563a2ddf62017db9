import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Exchange } from '#internal/models/chat/exchange.js';
import { Attempt } from '#internal/models/wire/attempt.js';
import { DONE, delta, finish, piece, sse, usage } from './mock-provider.js';

const RUNS = { seed: 2027, numRuns: 1000 };
const ENDPOINT = { id: 'mock/m', url: new URL('http://127.0.0.1') };

const words = fc.string({
  unit: fc.constantFrom('a', ' ', '\n', '"', '\\', '{', '}', '<', '天', '😀', 'data: ', '[DONE]', '<think>'),
});
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

/** What a model meant to say, and the habits of the server that streams it. */
const scenes = fc.record({
  text: words.map((text) => `A${text}`),
  reasoning: words,
  calls: fc.array(fc.record({ name: fc.constantFrom('one', 'two'), key: words }), { maxLength: 3 }),
  field: fc.constantFrom('reasoning_content', 'reasoning', 'tags'),
  index: fc.constantFrom('counted', 'zero', 'absent'),
  laterId: fc.constantFrom(undefined, null, '', 'fresh'),
  ending: fc.constantFrom([finish(), DONE], [finish()], [DONE], [finish(), usage(5, 5), DONE]),
  newline: fc.constantFrom('\n', '\r\n', '\r'),
  start: fc.constantFrom('', '\uFEFF', ': ping\n\n'),
  sizes,
});

function split(whole, lengths) {
  const pieces = [];
  for (let at = 0; at < whole.length; at += pieces.at(-1).length) {
    pieces.push(whole.slice(at, at + lengths[pieces.length % lengths.length]));
  }
  return pieces;
}

function meantBy({ text, reasoning, calls }) {
  const made = calls.map(({ name, key }, at) => ({ id: `id${at}`, name, arguments: JSON.stringify({ key }) }));
  return { text, shown: text, reasoning, calls: made };
}

function bytesOf(scene) {
  const { text, reasoning, field, laterId } = scene;
  const deltas = (name, whole) => split(whole, scene.sizes).map((part) => delta({ [name]: part }));
  const said =
    field === 'tags'
      ? deltas('content', `<think>${reasoning}</think>${text}`)
      : [...deltas(field, reasoning), ...deltas('content', text)];
  const calls = meantBy(scene).calls.flatMap((call, at) => {
    const index = { counted: at, zero: 0 }[scene.index];
    return split(call.arguments, scene.sizes).map((part, number) =>
      number === 0 ? piece({ index, id: call.id }, call.name, part) : piece({ index, id: laterId }, undefined, part),
    );
  });
  return Buffer.from((scene.start + sse([...said, ...calls, ...scene.ending])).replaceAll('\n', scene.newline));
}

/** Hands chunks to the reader as undici would, so that their boundaries are exactly these. */
async function read(chunks, reset = false) {
  let shown = '';
  const onText = (text) => {
    shown += text;
  };
  const exchange = new Exchange(new Attempt({ onText }, ENDPOINT, () => Infinity, false), ENDPOINT);
  exchange.onResponseStart(undefined, 200, {});
  for (const chunk of chunks) exchange.onResponseData(undefined, chunk);
  if (reset) exchange.onResponseError(undefined, Object.assign(new Error('Reset'), { code: 'ECONNRESET' }));
  else exchange.onResponseEnd();
  const { text, reasoning = '', calls } = await exchange.reply;
  return { text, shown, reasoning, calls };
}

test('a stream gives the same reply wherever it is split', () =>
  fc.assert(
    fc.property(scenes, sizes, async (scene, lengths) => {
      expect(await read(split(bytesOf(scene), lengths))).toEqual(meantBy(scene));
    }),
    RUNS,
  ));

test('a stream cut anywhere gives the whole reply or a failure that is retried, never a part', () =>
  fc.assert(
    fc.property(scenes, sizes, fc.nat(), fc.boolean(), async (scene, lengths, at, reset) => {
      const bytes = bytesOf(scene);
      const outcome = await read(
        split(bytes.subarray(0, bytes.length - (at % (bytes.length + 1))), lengths),
        reset,
      ).catch((error) => error.code);
      expect([meantBy(scene), 'model_unavailable']).toContainEqual(outcome);
    }),
    RUNS,
  ));

test('whatever JSON stands in a chunk, the outcome is a well-typed reply or a ReachError', () => {
  const any = fc.jsonValue({ maxDepth: 2 });
  const some = (fields) => fc.record(fields, { requiredKeys: [] });
  const call = some({ id: any, index: any, function: fc.oneof(any, some({ name: any, arguments: any })) });
  const fields = some({
    content: any,
    reasoning: any,
    reasoning_details: any,
    tool_calls: fc.oneof(any, fc.array(call, { maxLength: 2 })),
  });
  return fc.assert(
    fc.property(fields, any, async (given, reason) => {
      const outcome = await read([Buffer.from(sse([delta(given, reason), DONE]))]).catch((error) => error);
      const texts =
        outcome.name === 'ReachError'
          ? [outcome.code]
          : [outcome.text, outcome.reasoning, ...outcome.calls.flatMap(Object.values)];
      expect(texts.filter((text) => typeof text !== 'string')).toEqual([]);
    }),
    RUNS,
  );
});
