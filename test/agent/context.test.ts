import { ReachError } from 'agent-reach';
import { call } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { estimateInputTokens } from '#internal/models/tokens.js';
import { embeddedOnly } from '../support/database.js';
import { lastTold, scriptedRuntime, spyTool } from '../support/runtime.js';

const GOAL = 'Audit every shelf and report the total';
const SUMMARY = { summary: 'Shelves counted', key_decisions: ['by row'], open_tasks: ['more'], user_preferences: [] };

const isSummariser = ({ prompt }) => prompt.tools.length === 0 && prompt.system.includes('summarise');
const sizeOf = ({ prompt, messages }) => estimateInputTokens(prompt, messages);
const handleIn = (text) => /"handle":"(\w+)"/.exec(text)[1];
const compactions = (events) => events.filter(({ compaction }) => compaction);

/** An agent that looks at `steps` shelves, and then does what `finish` says. */
async function audit({
  steps,
  filler = 'box ',
  summarise = () => JSON.stringify(SUMMARY),
  finish = () => 'Done.',
  ...more
}) {
  let looked = 0;
  const shelf = spyTool('shelf', 'read', ({ n }) => `Shelf ${n} holds item${n}x. ${filler.repeat(150)}`);
  const script = (request) => {
    if (isSummariser(request)) return summarise(request);
    const replaced = more.before?.(request);
    if (replaced) return replaced;
    return looked < steps ? call('shelf', { n: ++looked }) : finish(request);
  };
  const agent = { context: { window: more.window ?? 4000 }, limits: { steps: steps + 10 } };
  const made = await scriptedRuntime(script, { tools: [shelf, 'update_notes'], agent });
  const handle = await made.reach.submit({ input: GOAL, thread: 't' });
  const events = await Array.fromAsync(handle.events());
  return {
    ...made,
    events,
    task: await handle.wait(),
    turns: made.model.requests.filter((each) => !isSummariser(each)),
  };
}

describe('a long task', () => {
  test.each([
    ['English', 'box '],
    ['Chinese', '货架箱子'],
  ])('of 300 steps in %s stays within its window with its goal intact', async (_, filler) => {
    const { task, model, turns, events } = await audit({ steps: 300, filler });

    expect(task).toMatchObject({ status: 'completed', output: 'Done.' });
    expect(Math.max(...model.requests.map(sizeOf))).toBeLessThan(3600);
    expect(turns.every(({ messages }) => messages[0].text.includes(GOAL))).toBe(true);
    expect(compactions(events).at(-1).compaction.summary).toEqual(SUMMARY);
    expect(events.filter(({ type }) => type === 'text.delta')).toMatchObject([{ text: 'Done.' }]);

    // Outside compactions each request extends the one before, and every call has its result.
    const breaks = turns.slice(1).filter(({ messages }, at) => messages[0] !== turns[at].messages[0]);
    expect(breaks).toHaveLength(compactions(events).length);
    for (const [at, { messages }] of turns.entries()) {
      expect(messages.map(({ role }) => role[0]).join('')).toMatch(/^u(at)*$/);
      const before = turns[at - 1]?.messages ?? [];
      if (before[0] === messages[0]) expect(messages.slice(0, before.length)).toEqual(before);
    }
  });

  test('can search turns that were summarised several compactions ago', async () => {
    const finish = ({ messages }) =>
      messages.at(-1).call.name === 'shelf'
        ? call('read_artifact', { handle: handleIn(messages[0].text), query: 'item2x' })
        : 'Found.';
    const { model, events } = await audit({ steps: 40, finish });
    expect(compactions(events).length).toBeGreaterThan(2);
    expect(lastTold(model)).toContain('Shelf 2 holds item2x');
  });

  test.each([
    ['fails', () => Promise.reject(new ReachError({ code: 'model_failed', message: 'Down.', hint: '' }))],
    ['writes prose', () => 'Sure! Lots happened.'],
  ])('goes on when the summariser %s', async (_, summarise) => {
    const { task, turns } = await audit({ steps: 30, summarise });
    expect(task.status).toBe('completed');
    expect(turns.at(-1).messages[0].text).toMatch(/shelf\(\{"n":\d+.*Audit every shelf/s);
    expect(Math.max(...turns.map(sizeOf))).toBeLessThan(3600);
  });

  test('keeps its notes through compactions', async () => {
    const updates = [
      { plan: 'row by row', draft: 'x' },
      { draft: null, total: 7 },
    ];
    const before = () => updates.length > 0 && call('update_notes', { notes: updates.shift() });
    const { turns } = await audit({ steps: 30, before });
    expect(turns.at(-1).messages[0].text).toContain('{"plan":"row by row","total":7}');
  });

  test('is followed up from its last compaction, with the request that it would have sent', async () => {
    const { reach, model, turns } = await audit({ steps: 30, window: 6000 });
    await reach.run({ input: 'Thanks', thread: 't' });
    const { messages } = turns.at(-1);
    expect(model.requests.at(-1).messages.slice(0, messages.length)).toEqual(messages);
  });

  test("compacts and tries again when the provider's window is smaller than it was told", async () => {
    const refuse = (request) => {
      if (sizeOf(request) > 3000) throw new ReachError({ code: 'context_overflow', message: 'Too long.', hint: '' });
    };
    const { task, events } = await audit({ steps: 40, window: 100_000, before: refuse });
    expect(task.status).toBe('completed');
    expect(compactions(events).length).toBeGreaterThan(1);
  });

  test('does not send again a request that it cannot shorten', async () => {
    const before = () => Promise.reject(new ReachError({ code: 'context_overflow', message: 'Too long.', hint: '' }));
    const { task, model } = await audit({ steps: 1, before });
    expect([task.failure.code, model.requests.length]).toEqual(['context_overflow', 1]);
  });

  test("goes by the provider's count where that is above the estimate", async () => {
    const tools = [spyTool('shelf', 'read', ({ turn }) => `${turn} ${'box '.repeat(300)}`)];
    const script = (request) => {
      if (isSummariser(request)) return JSON.stringify(SUMMARY);
      const usage = { inputTokens: sizeOf(request) * 2 };
      return request.messages[0].text === 'Go' ? { calls: [call('shelf', { turn: request.turn })], usage } : 'Done.';
    };
    const { reach, model } = await scriptedRuntime(script, { tools, agent: { context: { window: 10_000 } } });
    expect(await reach.run({ input: 'Go' })).toMatchObject({ output: 'Done.' });
    expect(Math.max(...model.requests.map(sizeOf))).toBeLessThan(4000);
  });
});

describe('a thread', () => {
  test('of many short tasks is compacted, and each request still holds the latest turns', async () => {
    const script = (request) => (isSummariser(request) ? JSON.stringify(SUMMARY) : 'word '.repeat(100));
    const { reach, model } = await scriptedRuntime(script, { agent: { context: { window: 2000 } } });
    for (let n = 1; n <= 30; n++) await reach.run({ input: `Message ${n}`, thread: 't' });

    const turns = model.requests.filter((each) => !isSummariser(each));
    expect(Math.max(...turns.map(sizeOf))).toBeLessThan(1800);
    expect(turns.at(-1).messages[0].text).toContain('Shelves counted');
    for (const [at, { messages }] of turns.entries()) {
      if (at > 0) expect(messages.at(-3).text).toBe(`Message ${at}`);
    }
  });

  test('starts afresh after a silence longer than its time to live', async () => {
    const { reach, model } = await scriptedRuntime(() => 'ok', { agent: { context: { threadTtl: 0.01 } } });
    await reach.run({ input: 'Old', thread: 't' });
    await new Promise((resolve) => setTimeout(resolve, 30));
    await reach.run({ input: 'New', thread: 't' });
    expect(model.requests[1].messages).toEqual([{ role: 'user', text: 'New' }]);
  });

  test('drops signed reasoning only when its prompt changes', embeddedOnly, async () => {
    const hooks = { afterModel: ({ reply }) => ({ reply: { ...reply, replay: 'signed' } }) };
    const first = await scriptedRuntime(() => 'ok', { hooks });
    await first.reach.run({ input: 'One', thread: 't' });
    await first.reach.run({ input: 'Two', thread: 't' });
    const changed = await scriptedRuntime(() => 'ok', { folder: first.folder, agent: { instructions: 'New' } });
    await changed.reach.run({ input: 'Three', thread: 't' });

    expect(JSON.stringify(first.model.requests[1].messages)).toContain('signed');
    expect(JSON.stringify(changed.model.requests[0].messages)).not.toContain('signed');
  });
});

describe('a long result', () => {
  const sections = Array.from(
    { length: 30 },
    (_, n) => `## Part ${n}\n\n${`Filler about part ${n}. `.repeat(40).trim()}`,
  );
  const page = [...sections, '## 附录\n\n仓库的钥匙在蓝色抽屉里。'].join('\n\n');
  const tools = [spyTool('page', 'read', () => page)];

  test('gives its start, an outline and a handle, and can be read to its end with nothing lost', async () => {
    const script = ({ turn, messages }) => {
      const next = /read_artifact\((\{.*?\})\)/.exec(messages.at(-1).text);
      return turn === 0 ? call('page') : next ? call('read_artifact', JSON.parse(next[1])) : 'Read.';
    };
    const { reach, model } = await scriptedRuntime(script, { tools });
    await reach.run({ input: 'Go' });

    const parts = model.requests.at(-1).messages.filter(({ role }) => role === 'tool');
    expect(parts[0].text).toContain(`${page.indexOf('## Part 20')} Part 20`);
    const bare = parts.map(({ text }) => text.replace(/^(<\/?external.*|\[.*\])$/gm, ''));
    expect(bare.join('').replace(/\s/g, '')).toBe(page.replace(/\s/g, ''));
  });

  test('is searched by query, in Chinese too, and only by its own user', async () => {
    const script = [
      call('page'),
      ({ messages }) => call('read_artifact', { handle: handleIn(messages[2].text), query: '钥匙' }),
      'ok',
    ];
    const { reach, model } = await scriptedRuntime(script, { tools });
    await reach.run({ input: 'Go', user: 'ann' });
    expect(lastTold(model)).toContain('蓝色抽屉');
    expect(lastTold(model).length).toBeLessThan(1000);

    const handle = handleIn(model.requests[1].messages[2].text);
    expect(await reach.tools.call('read_artifact', { handle }, { user: 'bob' })).toMatchObject({ status: 'not_found' });
    expect(await reach.tools.call('read_artifact', { handle: '' }, { user: 'ann' })).toMatchObject({
      status: 'not_found',
    });
  });

  test('is searched for part of a word when no whole word matches', async () => {
    const search = ({ messages }) => call('read_artifact', { handle: handleIn(messages[2].text), query: 'iller abo' });
    const { reach, model } = await scriptedRuntime([call('page'), search, 'ok'], { tools });
    await reach.run({ input: 'Go' });
    expect(lastTold(model)).toContain('Filler about');
  });

  test('shares the window with the others of its step', async () => {
    const calls = Array.from({ length: 8 }, (_, n) => call('page', { n }));
    const { reach, model } = await scriptedRuntime([calls, 'ok'], { tools, agent: { context: { window: 6000 } } });
    await reach.run({ input: 'Go' });
    expect(sizeOf(model.requests.at(-1))).toBeLessThan(4200);
  });
});
