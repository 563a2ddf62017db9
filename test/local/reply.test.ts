import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeReply } from '#internal/models/local/reply.js';

const tools = [{ name: 'save', description: 'Save', parameters: { type: 'object' } }];
const CALL = '<tool_call>\n{"name": "save", "arguments": {"text": "</tool_call>}"}}';

/** The reply when the model writes each of `passes` in turn, `size` characters to a token. */
async function replyTo(passes, { size = 1, ...request } = {}) {
  const grammars = [];
  const engine = {
    capacity: 1000,
    format: { callTag: '<tool_call>', readsResults: false },
    tokenise: () => [1, 2, 3],
    read: async () => 0,
    async *write(_, { grammar }) {
      yield* passes[grammars.push(grammar) - 1].match(new RegExp(`.{1,${size}}`, 'gs'));
    },
  };
  let streamed = '';
  const onText = (text) => {
    streamed += text;
  };
  const asked = { prompt: { system: '', tools }, messages: [], sampling: {}, onText, ...request };
  return { ...(await writeReply(engine, asked)), streamed, grammars };
}

test('however the tokens fall, a call is never streamed and is written again under the grammar', async () => {
  const prose = fc.array(fc.constantFrom('<', '<tool', '<b>', 'a ', '中')).map((parts) => parts.join(''));
  const property = fc.property(prose, fc.integer({ min: 1, max: 20 }), async (text, size) => {
    const reply = await replyTo([`${text}<tool_call>{broken`, CALL], { size });

    expect(reply).toMatchObject({ text, streamed: text, grammars: [undefined, expect.stringContaining('save')] });
    expect(reply.calls).toMatchObject([{ name: 'save', arguments: '{"text": "</tool_call>}"}' }]);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test.for([
  ['only looks like the start of a call', 'a <tool', {}],
  ['has no tools to call', 'Write <tool_call> first', { prompt: { system: '', tools: [] } }],
  ['is an answer in JSON', '{"tag": "<tool_call>"}', { outputSchema: {} }],
])('text that %s stays text', async ([, text, request]) => {
  expect(await replyTo([text], request)).toMatchObject({ text, streamed: text, calls: [] });
});

test('a call that the output cap ends is marked as cut', async () => {
  const reply = await replyTo([CALL, CALL], { sampling: { maxOutputTokens: 60 } });

  expect(reply).toMatchObject({ cut: true, calls: [{ name: 'save' }], usage: { outputTokens: 60 } });
});

test.for([
  ['answers instead if the last succeeded', false, { text: 'Saved.', streamed: 'Saved.', calls: [] }],
  ['may retry one that failed', true, { text: '', calls: [{ name: 'save' }] }],
])('a model that cannot read results and begins another call %s', async ([, failed, expected]) => {
  const call = { id: '1', name: 'save', arguments: '{"text":"</tool_call>}"}' };
  const messages = [{ role: 'tool', call, text: 'A result', failed }];

  expect(await replyTo([CALL, failed ? CALL : 'Saved.'], { messages })).toMatchObject(expected);
});
