import { call } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { lastTold, scratchFolder, scriptedRuntime, spyTool } from '../support/runtime.js';

const small = { context: { window: 8000 } };
const shown = (model) =>
  model.requests.map(({ prompt }) =>
    prompt.tools.map(({ name, parameters }) => `${name}(${Object.keys(parameters.properties ?? {})})`).join(' '),
  );
const WHOLE = 'find(query,page) read_artifact(handle,query,offset,length)';

function findTool(run) {
  const input = { type: 'object', required: ['query'], properties: { query: {}, page: {} } };
  return spyTool('find', 'read', run, { input, seldom: ['page', 'query'] });
}

describe('a model with a small window', () => {
  test.for([
    ['a result is cut short', 'word '.repeat(2000)],
    ['a result names an argument', 'There is more: give `page`.'],
  ])('is shown only what it needs until %s', async ([, result]) => {
    const script = [call('find', { query: 'a' }), call('find', { query: 'b' }), 'Done.'];
    const tools = [findTool(({ query }) => (query === 'a' ? 'short' : result))];
    const { reach, model } = await scriptedRuntime(script, { tools, agent: small });

    const { id } = await reach.run({ input: 'Look' });

    expect(shown(model)).toEqual(['find(query)', 'find(query)', WHOLE]);
    expect((await reach.task(id).request('turn/2/model')).prompt).toEqual(model.requests[1].prompt);
  });

  test('may still use what it was not shown', async () => {
    const tool = findTool(() => 'found');
    const { reach } = await scriptedRuntime([call('find', { query: 'a', page: 2 }), 'Done.'], {
      tools: [tool],
      agent: small,
    });
    await reach.run({ input: 'Look' });
    expect(tool.calls).toEqual([{ query: 'a', page: 2 }]);
  });

  test('leaves a record that replays where the window is not known', async () => {
    const folder = scratchFolder();
    const tools = [findTool(() => 'found'), spyTool('track_parcel', 'read')];
    const script = [call('find', { query: 'a' }), 'Use track_parcel.', 'Done.'];
    const { reach } = await scriptedRuntime(script, { tools, agent: small, folder });
    const record = await reach.task((await reach.run({ input: 'Look' })).id).export();

    const { reach: elsewhere } = await scriptedRuntime([], { tools });

    expect(await elsewhere.replay(record)).toMatchObject({ same: true });
  });

  test('is reminded, once, of a tool that it only speaks of', async () => {
    const tools = [spyTool('track_parcel', 'read')];
    const { reach, model } = await scriptedRuntime(() => 'You can use track_parcel.', { tools, agent: small });

    expect(await reach.run({ input: 'Where is it?' })).toMatchObject({ status: 'completed', usage: { steps: 2 } });
    expect(lastTold(model)).toMatch(/^track_parcel has not run/);
  });

  test.for([
    ['changes something', ['Shall I use send_mail?']],
    ['it has called', [call('track_parcel'), 'track_parcel says Ghent.']],
    ['it lists with others', ['I have track_parcel and send_mail.']],
  ])('is not reminded of a tool that %s', async ([, script]) => {
    const tools = [spyTool('track_parcel', 'read'), spyTool('send_mail', 'external')];
    const { reach } = await scriptedRuntime(script, { tools, agent: small });
    expect(await reach.run({ input: 'Go' })).toMatchObject({ status: 'completed', output: script.at(-1) });
  });
});

test('a model with a large window is shown everything from the start, and is not reminded', async () => {
  const tools = [findTool(() => 'found'), spyTool('track_parcel', 'read')];
  const { reach, model } = await scriptedRuntime(['Use track_parcel.'], { tools });

  expect(await reach.run({ input: 'Look' })).toMatchObject({ status: 'completed' });
  expect(shown(model)).toEqual([WHOLE.replace(' ', ' track_parcel() ')]);
});
