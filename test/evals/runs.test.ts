import { ReachError } from 'agent-reach';
import { compareRuns, EvalRuns, loadSuite, runHtml, runJunit, runSuite } from 'agent-reach/evals';
import { scriptedModel } from 'agent-reach/testing';
import { parseDocument } from 'htmlparser2';
import { describe, expect, test } from 'vitest';
import { served } from '../server/served.js';
import { project, suiteFile } from './suites.js';

const yes = (id, more = {}) => ({ id, input: id, steps: 1, expect: { text: 'yes' }, ...more });
const suiteOf = (cases, more = {}) => loadSuite(suiteFile({ cases, ...more }));

describe('a suite file', () => {
  test.each([
    ['expect: { text: 1.10 }', /line 4: .*put quotes round a number/],
    ['expect: { files: {} }', /line 4: .*at least one file/],
    ['expect: {}', /line 4: .*at least one check/],
    ['expect: { txt: a }', /line 4: unknown key "cases.0.expect.txt"/],
    ['expect: { text: { contain: a } }', /line 4: unknown key/],
    ['expect: { text: { matches: "(" } }', /line 4: .*regular expression/],
    ['expect: { text: a }\n    files: { ../x: a }', /line 5: /],
    ['expect: { text: a }\n  - { id: a, input: b, expect: { text: a } }', /line 5: two cases have the id "a"/],
  ])('with %s is refused, with its line', async (rest, message) => {
    await expect(loadSuite(suiteFile(`cases:\n  - id: a\n    input: Hi\n    ${rest}\n`))).rejects.toThrow(message);
  });

  test('keeps a file that is only named, as a fixture and as a check', async () => {
    const text =
      'cases:\n  - id: a\n    input: Hi\n    files:\n      in.txt:\n    expect:\n      files:\n        out.txt:\n';
    const [only] = (await loadSuite(suiteFile(text))).cases;
    expect(only).toMatchObject({ files: { 'in.txt': '' }, expect: { files: { 'out.txt': { exists: true } } } });
  });

  test('gives the same cases when saved on Windows', async () => {
    const text = 'cases:\n  - id: 问候\n    input: |\n      你好\n      再见\n    expect: { text: 好 }\n';
    const saved = Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
    expect((await loadSuite(suiteFile(saved))).cases).toEqual((await loadSuite(suiteFile(text))).cases);
  });

  test('that misspells a forbidden tool does not run', async () => {
    const running = runSuite(await suiteOf([yes('a', { forbidden: 'delete_fil' })]), { config: project(['yes']) });
    await expect(running).rejects.toMatchObject({
      code: 'invalid_config',
      hint: expect.stringContaining('delete_file'),
    });
  });
});

test('metrics are taken over the repeats, and held against thresholds', async () => {
  let asked = 0;
  const flaky = ({ messages }) => (messages[0].text === 'flaky' && ++asked === 3 ? 'no' : 'yes');
  const suite = await suiteOf([yes('steady'), yes('flaky')], {
    repeats: 6,
    thresholds: { stability: 0.9, modelCalls: 1 },
  });
  const run = await runSuite(suite, { config: project(flaky) });

  expect(run.metrics).toMatchObject({ completion: 11 / 12, stepEfficiency: 1, modelCalls: 1, toolCalls: 0, cost: 0 });
  // Of the six ways to pick five of the flaky case's trials, one leaves out the failure.
  expect(run.metrics.stability).toBeCloseTo((1 + 1 / 6) / 2);
  expect(run).toMatchObject({ status: 'failed', missed: [{ metric: 'stability' }] });
});

test('a stopped run goes on where it was, and only with the same agent and cases', async () => {
  const suite = await suiteOf([yes('a'), yes('b'), yes('c')]);
  const stop = new AbortController();
  const config = project(({ messages }) => {
    if (stop.signal.aborted) return 'yes';
    if (messages[0].text === 'a') return 'yes';
    if (messages[0].text === 'b') throw new ReachError({ code: 'model_refused', message: 'Down.', hint: '' });
    stop.abort();
    return new Promise(() => {});
  });
  const cut = await runSuite(suite, { config, concurrency: 1, signal: stop.signal });
  expect(cut).toMatchObject({ status: 'unfinished', progress: { done: 2 }, failures: { environment: 1 } });

  const reworded = { ...config, agents: { helper: { instructions: 'Be brief.' } } };
  await expect(runSuite(suite, { config: reworded, resume: cut.id })).rejects.toMatchObject({ code: 'cannot_resume' });
  await expect(runSuite(await suiteOf([yes('a')]), { config, resume: cut.id })).rejects.toThrow('"b" has changed');

  config.model.requests.length = 0;
  expect(await runSuite(suite, { config, resume: cut.id })).toMatchObject({ id: cut.id, status: 'passed' });
  expect(config.model.requests.map(({ messages }) => messages[0].text).sort()).toEqual(['b', 'c']);
});

test('judged verdicts are marked, sampled, and overruled by a person over HTTP', async () => {
  const { admin, reach, userOf } = await served([]);
  const suite = await suiteOf([yes('kind', { expect: { rubric: 'It is polite.' } }), yes('plain')], { repeats: 7 });
  const judge = scriptedModel(['{"reason": "It says please.", "passed": true}']);
  const config = project(['yes, please'], { data: reach.dataFolder });
  const [run, again] = [
    await runSuite(suite, { config, judge }),
    await runSuite(suite, { config, judge, only: ['plain'] }),
  ];
  expect(JSON.parse(judge.requests[0].messages[0].text)).toMatchObject({
    rubric: 'It is polite.',
    answer: 'yes, please',
  });
  expect(run).toMatchObject({ judgedTrials: 7, metrics: { completion: 1 } });
  expect(run.sample).toHaveLength(5);

  const params = { id: run.id, trial: run.sample[0] };
  const review = (trial) =>
    admin.post('/v1/evals/{id}/trials/{trial}/review', { params: { ...params, trial }, body: { passed: false } });
  expect(await review(params.trial)).toMatchObject({
    passed: false,
    judged: { passed: true, review: { passed: false } },
  });
  await expect(review('2')).rejects.toMatchObject({ code: 'cannot_review' });
  expect(await admin.get('/v1/evals/{id}', { params })).toMatchObject({
    judgedTrials: 6,
    sample: run.sample,
    metrics: { completion: 13 / 14 },
  });
  expect((await admin.get('/v1/evals/{id}/trials/{trial}/traces', { params })).items).toMatchObject([
    { kind: 'agent' },
  ]);

  const page = await admin.get('/v1/evals', { query: { limit: 1 } });
  expect(page.items).toMatchObject([{ id: again.id }]);
  expect(await admin.get('/v1/evals', { query: { after: page.next } })).toMatchObject({
    items: [{ id: run.id }],
    next: null,
  });
  const compared = await admin.get('/v1/evals/{id}/compare/{later}', { params: { id: run.id, later: again.id } });
  expect(compared).toMatchObject({ regressed: false, skipped: [{ id: 'kind', why: 'only_before' }] });
  await expect(admin.get('/v1/evals/{id}', { params: { id: '../evals' } })).rejects.toMatchObject({
    code: 'eval_not_found',
  });
  await expect((await userOf('ann')).get('/v1/evals')).rejects.toMatchObject({ status: 403 });
});

test('a judge that fails is the environment, and no pass', async () => {
  const suite = await suiteOf([yes('kind', { expect: { rubric: 'It is polite.' } })]);
  const { trials } = await runSuite(suite, { config: project(['yes']), judge: scriptedModel([]) });
  expect(trials).toMatchObject([
    { passed: false, failure: { class: 'environment', reason: expect.stringMatching(/The judge failed/) } },
  ]);
});

test("a model's text stays text in reports", async () => {
  const config = project(['<script>alert(1)</script>"]]>&\u0000\u001b']);
  const run = await runSuite(await suiteOf([yes('a', { input: '<img src=x>' })]), { config });
  const [html, junit] = [await runHtml(run, new EvalRuns(config)), await runJunit(run)];

  expect(html).toContain('&lt;script&gt;alert(1)');
  expect(html).toContain('says nothing of quality');
  expect(html + junit).not.toMatch(/<script|<img|\]\]>|[^\P{Cc}\n]/u);
  const [suites] = parseDocument(junit, { xmlMode: true }).children.filter(
    ({ name, type }) => type === 'tag' && name === 'testsuites',
  );
  expect(suites.children.flatMap(({ attribs }) => attribs ?? [])).toMatchObject([
    { tests: '1', failures: '1' },
    { tests: '4', failures: '1' },
  ]);
});

test('a case that has changed is not compared', async () => {
  const config = project(['yes']);
  const before = await runSuite(await suiteOf([yes('a'), yes('b')]), { config });
  const after = await runSuite(await suiteOf([yes('a'), yes('b', { input: 'Other' })]), { config });
  expect(compareRuns(before, after)).toMatchObject({ cases: [{ id: 'a' }], skipped: [{ id: 'b', why: 'changed' }] });
});
