import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { topicEmbedder } from '../memory/embedder.js';
import { lastTold, scriptedRuntime, spyTool } from '../support/runtime.js';
import { offered, skill, skillProject } from './project.js';

function pool() {
  const filler = Array.from({ length: 60 }, (_, at) => spyTool(`filler_${at}`, 'read'));
  const input = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] };
  const weather = spyTool('天气.now', 'read', ({ city }) => `Rain in ${city}`, {
    description: '查询天气 forecast',
    input,
  });
  const mail = spyTool('sendMail', 'external', () => 'Sent', { description: 'Send a forecast to someone' });
  return { weather, mail, tools: [...filler, weather, mail, 'read_file'] };
}

test('past the threshold a model finds tools and calls them by name, and its prompt stays the same', async () => {
  const script = [
    call('find_tools', { query: '天气' }),
    call('call_tool', { name: '天气.now', args: { city: '杭州' } }),
    'Done.',
  ];
  const { reach, model } = await scriptedRuntime(script, { tools: pool().tools });
  await reach.run({ input: 'Weather?' });
  expect(offered(model)).toEqual(['call_tool', 'find_tools', 'read_artifact', 'read_file']);
  expect(JSON.parse(model.requests[1].messages.at(-1).text)).toMatchObject([
    { name: '天气.now', parameters: { required: ['city'] } },
  ]);
  expect(lastTold(model)).toContain('Rain in 杭州');
  expect(model.requests[2].prompt).toEqual(model.requests[0].prompt);
});

test.for([{ arguments: { city: 'Oslo' } }, { args: '{"city":"Oslo"}' }, { city: 'Oslo' }])(
  'call_tool takes arguments written as %j',
  async (written) => {
    const { tools, weather } = pool();
    const { reach } = await scriptedRuntime([call('call_tool', { name: '天气.now', ...written }), 'Done.'], { tools });
    await reach.run({ input: 'Weather?' });
    expect(weather.calls).toEqual([{ city: 'Oslo' }]);
  },
);

test('the gate sees the tool that call_tool names', async () => {
  const { tools, mail } = pool();
  const { reach } = await scriptedRuntime([call('call_tool', { name: 'sendMail', args: { to: 'a' } }), 'Done.'], {
    tools,
  });
  const { id, pending } = await reach.run({ input: 'Mail' });
  expect(pending).toMatchObject([{ tool: 'sendMail', args: { to: 'a' } }]);
  await reach.approvals.approve(pending[0].id);
  await reach.task(id).wait();
  expect(mail.calls).toHaveLength(1);
});

test("what a user's role lacks can be neither found nor called", async () => {
  const script = [call('find_tools', { query: 'forecast' }), call('call_tool', { name: 'sendMail' }), 'Done.'];
  const policy = { roles: { default: { tools: ['filler_*', '天气.now'] } } };
  const { reach, model } = await scriptedRuntime(script, { tools: pool().tools, policy });
  await reach.run({ input: 'Mail' });
  expect(JSON.parse(model.requests[1].messages.at(-1).text)).toMatchObject([{ name: '天气.now' }]);
  expect(lastTold(model)).toContain('role_denied');
});

test('many tools do not hide a few skills', async () => {
  const { reach, model } = await skillProject(skill('pdf'), { tools: [...pool().tools, 'pdf'] });
  await reach.run({ input: 'Hi' });
  expect(offered(model)).toEqual(['call_tool', 'find_tools', 'read_artifact', 'read_file', 'skill__pdf']);
});

test('reach.tools.search ranks by words, and by meaning where there is an embedder', async () => {
  const tools = [...pool().tools, spyTool('order', 'read', undefined, { description: 'Order a coffee' })];
  const { reach } = await scriptedRuntime([], { tools });
  expect(await reach.tools.search('send mail', { limit: 1 })).toEqual([
    { name: 'sendMail', description: 'Send a forecast to someone' },
  ]);
  expect(await reach.tools.search('espresso')).toEqual([]);
  const embedding = await scriptedRuntime([], { tools, embedder: topicEmbedder() });
  expect(await embedding.reach.tools.search('espresso', { limit: 1 })).toMatchObject([{ name: 'order' }]);
});

test("a team's member searches too, and has its skills", async () => {
  const { tools, weather } = pool();
  const agents = { line: { pattern: 'pipeline', team: ['member'] }, member: { tools: [...tools, 'pdf'] } };
  const script = [
    call('find_tools', { query: '天气' }),
    call('call_tool', { name: '天气.now', args: { city: 'Oslo' } }),
    call('skill__pdf'),
    'Done.',
  ];
  const { reach, model } = await skillProject(skill('pdf'), { agents, script });
  await reach.run({ agent: 'line', input: 'Go' });
  expect(model.requests[1].messages.at(-1).text).toContain('天气.now');
  expect(weather.calls).toEqual([{ city: 'Oslo' }]);
  expect(lastTold(model)).toBe('How to pdf.');
});
