import { resolve } from 'node:path';
import { loadConfig } from 'agent-reach';
import { call, scriptedModel } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { desk, settle, tickets } from '../../examples/support-ticket/desk.js';
import { openRuntime } from '../support/runtime.js';
import { cast, report, step } from './cast.js';

test('the competitor report reads each source, cross-checks them and cites them', async () => {
  const reading = (id, after = []) => step(id, after, { tools: ['read_file'] });
  const makers = ['acme', 'borealis', 'cobalt'];
  const worker = ({ text, turn, messages }) => {
    const source = `sources/${/Your step:\nDo (\w+)/.exec(text)[1]}.md`;
    if (turn === 0) return call('read_file', { path: source });
    const claim = messages.at(-1).text.match(/\$\d+/g).join(' ');
    return report(claim, { evidence: [{ claim, source }] });
  };
  const planner = JSON.stringify({ steps: [...makers.map((id) => reading(id)), reading('review', makers)] });
  const project = resolve('examples/competitors');
  const model = scriptedModel(cast({ planner, worker }));
  const reach = await openRuntime({ ...(await loadConfig(`${project}/reach.yaml`)), model, project });
  const { output } = await reach.run({ input: 'Compare them' });
  expect(output).toContain('[2] $12 (sources/borealis.md)');
  expect(output).toContain('[4] $8 $15 $5 (sources/review.md)');
});

describe('the support ticket', () => {
  const script = ({ messages: [{ text }] }) =>
    text.startsWith('Tell') ? 'Refunded.' : `{"option": ${text.includes('password') ? 2 : 1}}`;

  test.each([
    ['a refusal changes nothing', 'east/1', false, { failure: { code: 'denied' } }, 1, 0],
    ['a refund is confirmed once, made and verified', 'east/1', true, { output: 'Refunded.' }, 1, 30],
    ['one that fails its check is rolled back', 'east/2', true, { failure: { code: 'workflow_failed' } }, 1, 20],
    ['a question is passed on', 'east/3', true, { status: 'completed' }, 0, 0],
    ['another region is out of reach', 'west/1', true, { failure: { code: 'domain_denied' } }, 0, 0],
  ])('%s', async (_, ticket, yes, ending, asks, refunded) => {
    const reach = await openRuntime({ model: scriptedModel(script), agents: { desk } });
    const reasons = [];
    expect(await settle(reach, ticket, (reason) => reasons.push(reason) && yes)).toMatchObject(ending);
    expect(reasons).toEqual(Array(asks).fill(expect.stringMatching(/Refund \$\d+ to/)));
    expect(tickets.get(ticket).refunded).toBe(refunded);
  });
});
