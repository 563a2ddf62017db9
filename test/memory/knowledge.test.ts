import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { call } from 'agent-reach/testing';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { passagesOf } from '#internal/memory/knowledge/passages.js';
import { cliProject } from '../cli/project.js';
import { pdf } from '../documents/samples.js';
import { lastTold, openRuntime, scratchFolder, scriptedRuntime } from '../support/runtime.js';
import { topicEmbedder } from './embedder.js';
import { serve } from './server.js';

const HANDBOOK = '# Handbook\n\n## Leave\n\nStaff get 25 days of leave.\n\n## Desks\n\nDesks are booked weekly.\n';
const PAGE = '<html><title>Parking</title><body><p>Bicycles go in the cellar behind the lifts.</p></body></html>';

function folderWith(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

async function servePage() {
  const url = await serve((_, response) => response.setHeader('content-type', 'text/html').end(PAGE));
  return { url: `${url}/parking`, network: { allow: [new URL(url).host], public: false } };
}

const statuses = (items) => items.map(({ source, status }) => `${source.split(/[\\/]/).at(-1)} ${status}`);

describe('passages', () => {
  test('carry the headings above them, and a comment in code is no heading', () => {
    expect(
      passagesOf('a.md', '# Guide\r\n## Setup\r\n```sh\r\n# install\r\n```\r\n## Empty\r\n# 附录\r\n内容'),
    ).toEqual(['a.md > Guide > Setup\n```sh\n# install\n```', 'a.md > Guide > Empty\nEmpty', 'a.md > 附录\n内容']);
  });

  test('are short and lose nothing', async () => {
    const piece = fc.constantFrom(
      'word ',
      '。',
      '\n',
      '\n\n',
      '汉字'.repeat(90),
      'x'.repeat(900),
      '😀'.repeat(333),
      'End. ',
    );
    const whole = (pieces) => {
      const bodies = passagesOf('T', pieces.join('')).map((passage) => passage.slice(2));
      expect(bodies.join('').replace(/\s/g, '')).toBe(pieces.join('').replace(/\s/g, ''));
      expect(bodies.filter((body) => body.length > 1500 || !body.isWellFormed())).toEqual([]);
    };
    await fc.assert(fc.property(fc.array(piece, { maxLength: 60 }), whole), { seed: 1, numRuns: 50 });
  });
});

describe('adding', () => {
  test('takes files, folders and URLs, reports each, and goes on after a failure', async () => {
    const { url, network } = await servePage();
    const folder = folderWith({ 'a.md': HANDBOOK, 'deep/b.txt': '报销需要发票', 'broken.pdf': '%PDF-1.4 cut' });
    const reach = await openRuntime({ network });
    const progress = [];
    const sources = [folder, url.replace('//', '//ann:hunter2@'), join(folder, 'absent.md')];
    const items = await reach.knowledge.add(
      { collection: 'office', sources },
      { onProgress: ({ done, total }) => progress.push(`${done}/${total}`) },
    );

    expect(statuses(items)).toEqual([
      'a.md added',
      'broken.pdf failed',
      'b.txt added',
      'parking added',
      'absent.md failed',
    ]);
    expect(progress).toEqual(['1/5', '2/5', '3/5', '4/5', '5/5']);
    const best = async (query) => (await reach.knowledge.search({ query }))[0];
    expect(await best('days of leave')).toMatchObject({
      text: 'a.md > Handbook > Leave\nStaff get 25 days of leave.',
      source: join(folder, 'a.md'),
    });
    expect((await best('发票')).text).toContain('报销');
    expect((await best('bicycle')).source).toBe(url);
  });

  test('reads PDF, Word and HTML files', async () => {
    const docx = readFileSync(new URL('../documents/fixtures/note.docx', import.meta.url));
    const folder = folderWith({ 'a.pdf': pdf('Quarterly revenue'), 'b.docx': docx, 'c.html': PAGE });
    const reach = await openRuntime();
    await reach.knowledge.add({ collection: 'c', sources: [folder] });
    for (const [query, name] of Object.entries({ revenue: 'a.pdf', 会议: 'b.docx', cellar: 'c.html' })) {
      expect(await reach.knowledge.search({ query })).toMatchObject([{ source: join(folder, name) }]);
    }
  });

  test('passes over hidden files, credentials, packages and links in a folder', async () => {
    const outside = folderWith({ 'private.md': 'x' });
    const folder = folderWith({
      'a.md': 'x',
      '.hidden/b.md': 'x',
      'secrets/c.md': 'x',
      'node_modules/d.md': 'x',
      '~$e.docx': 'x',
    });
    symlinkSync(outside, join(folder, 'link'));
    const reach = await openRuntime();
    expect(statuses(await reach.knowledge.add({ collection: 'c', sources: [folder] }))).toEqual(['a.md added']);
  });

  test('again embeds only what changed, and drops what is gone', async () => {
    const embedder = topicEmbedder();
    const folder = folderWith({
      'a.md': `${HANDBOOK}\n## Pets\n\nDogs are welcome.`,
      'b.md': 'Same',
      'c.md': 'Doomed',
    });
    const reach = await openRuntime({ embedder });
    await reach.knowledge.add({ collection: 'c', sources: [folder] });

    embedder.texts.length = 0;
    writeFileSync(join(folder, 'a.md'), HANDBOOK.replace('25', '30'));
    rmSync(join(folder, 'c.md'));
    const items = await reach.knowledge.add({ collection: 'c', sources: [folder] });
    expect(statuses(items)).toEqual(['a.md updated', 'b.md unchanged', 'c.md removed']);
    expect(embedder.texts).toEqual([expect.stringContaining('30 days')]);
    expect(JSON.stringify(await reach.knowledge.search({ query: '25 dogs doomed', limit: 10 }))).not.toMatch(
      /25 days|Dogs|Doomed/,
    );
  });

  test('keeps the old passages of a document that can no longer be read', async () => {
    const folder = folderWith({ 'a.md': HANDBOOK });
    const reach = await openRuntime();
    await reach.knowledge.add({ collection: 'c', sources: [folder] });
    writeFileSync(join(folder, 'a.md'), Buffer.alloc(10));
    expect(statuses(await reach.knowledge.add({ collection: 'c', sources: [folder] }))).toEqual(['a.md failed']);
    expect(await reach.knowledge.search({ query: 'leave' })).not.toEqual([]);
  });
});

test('a repeated query is answered from the cache until any runtime changes the collection', async () => {
  const embedder = topicEmbedder();
  const [data, docs] = [scratchFolder(), folderWith({ 'a.md': HANDBOOK })];
  const [reach, other] = [await openRuntime({ embedder }, data), await openRuntime({ embedder }, data)];
  await reach.knowledge.add({ collection: 'c', sources: [docs] });
  const ask = async () => (await reach.knowledge.search({ query: 'vacation' }))[0].text;
  const embedded = () => embedder.texts.filter((text) => text === 'vacation').length;

  expect([await ask(), await ask(), embedded()]).toEqual([
    expect.stringContaining('25'),
    expect.stringContaining('25'),
    1,
  ]);
  writeFileSync(join(docs, 'a.md'), HANDBOOK.replace('25', '30'));
  await other.knowledge.add({ collection: 'c', sources: [docs] });
  expect(await ask()).toContain('30');

  for (let number = 0; number < 500; number++) await reach.knowledge.search({ query: `other ${number}` });
  await ask();
  expect(embedded()).toBe(3);
});

test('a document that is added twice at once is indexed once', async () => {
  const reach = await openRuntime();
  const add = (folder) => reach.knowledge.add({ collection: 'office', sources: [folder] });
  const folder = folderWith({ 'a.md': HANDBOOK });

  const results = await Promise.all([add(folder), add(folder)]);

  expect(statuses(results.flat()).sort()).toEqual(['a.md added', 'a.md unchanged']);
});

test('a document that several processes add at once keeps every passage', async () => {
  const sections = Array.from({ length: 3000 }, (_, number) => `# Part ${number}\n\nRule ${number} holds.\n`);
  const { reach, json } = await cliProject({ files: { 'a.md': sections.join('\n') } });

  const added = await Promise.all([1, 2, 3].map(() => reach('knowledge', 'add', 'a.md')));

  expect(added.map(({ status }) => status)).toEqual([0, 0, 0]);
  expect((await json('knowledge', 'remove', '--collection', 'default')).json.items).toMatchObject([
    { passages: sections.length },
  ]);
});

describe('an agent', () => {
  async function informed(script, agent = {}, options = {}) {
    const opened = await scriptedRuntime(script, { agent: { knowledge: ['office', 'pay'], ...agent }, ...options });
    const add = (collection, content, domain?) =>
      opened.reach.knowledge.add({ collection, domain, sources: [folderWith({ 'a.md': content })] });
    await add('office', HANDBOOK);
    await add('unnamed', 'Leave is UNNAMED.');
    await add('pay', 'Days of leave are paid at the RESTRICTED rate.', 'hr/pay');
    return opened;
  }

  test('is told the relevant passages with their source, and none otherwise', async () => {
    const { reach, model } = await informed(['Done.']);
    await reach.run({ input: 'How many days of leave?' });
    await reach.run({ input: 'Write a haiku about rain, mountains and wooden desks in autumn' });
    expect(model.requests[0].messages[0].text).toMatch(
      /^<external source="knowledge">\nSource: .*a\.md\n.*Leave\nStaff get 25 days of leave.\n<\/external>$/,
    );
    expect(model.requests[1].messages).toHaveLength(1);
  });

  test('that names a collection which does not exist is reported by doctor', async () => {
    const { reach } = await informed([], { knowledge: ['office', 'ofice'] });
    expect((await reach.doctor()).find(({ name }) => name === 'knowledge')).toMatchObject({
      status: 'warn',
      detail: expect.stringContaining('"ofice"'),
    });
  });

  test('searches on request, only in its collections and domains', async () => {
    const { reach, model } = await informed([call('search_knowledge', { query: 'leave' }), 'Done.']);
    await reach.run({ input: 'Days of leave' });
    expect(lastTold(model)).toContain('25 days');
    expect(JSON.stringify(model.requests)).not.toMatch(/UNNAMED|RESTRICTED/);
  });

  test('reads a collection in a domain only if both it and its user hold that', async () => {
    const { reach, model } = await informed([call('search_knowledge', { query: 'leave' }), 'Done.'], {
      domains: ['hr'],
    });
    await reach.run({ input: 'Days of leave', user: 'bo', domains: ['sales'] });
    expect(JSON.stringify(model.requests)).not.toMatch('RESTRICTED');
    await reach.run({ input: 'Days of leave', user: 'ann', domains: ['hr/pay'] });
    expect(model.requests.at(-1).messages[0].text).toMatch('RESTRICTED');
    expect(lastTold(model)).toMatch('RESTRICTED');
  });

  test("is never told a secret's value that stands in a document", async () => {
    const { reach, model } = await informed(['Done.'], {}, { secrets: { TOKEN: 'booked weekly' } });
    await reach.run({ input: 'Desks' });
    expect(model.requests[0].messages[0].text).toMatch(/Desks are (?!booked)/);
  });

  test('saves a page once that is approved, and only to a collection of its own', async () => {
    const { url, network } = await servePage();
    const save = (collection) => call('save_to_knowledge', { url, collection });
    const { reach, model } = await informed(
      [save('unnamed'), save('office'), 'Saved.'],
      {},
      { network, tools: ['save_to_knowledge'] },
    );
    const task = await reach.run({ input: `Save ${url}` });
    expect(lastTold(model)).toContain('You hold no collection "unnamed"');
    expect(await reach.knowledge.search({ query: 'bicycles' })).toEqual([]);

    await reach.approvals.approve(task.pending[0].id);
    await reach.task(task.id).wait();
    expect(await reach.knowledge.search({ query: 'bicycles', collections: ['office'] })).toMatchObject([
      { source: url },
    ]);
  });

  test('cannot save to a collection that its leader does not hold', async () => {
    const { url, network } = await servePage();
    const pattern = (run, team) => team.delegate(run, 'save', { agent: 'helper', input: team.input });
    const script = [call('save_to_knowledge', { url, collection: 'pay' }), 'Done.'];
    const helper = { tools: ['save_to_knowledge'], knowledge: ['pay'] };
    const agents = { helper, leader: { ...helper, knowledge: ['office'], team: ['helper'], pattern } };
    const { reach, model } = await informed(script, {}, { network, agents });

    await reach.run({ agent: 'leader', input: `Save ${url}`, domains: ['hr/pay'] });

    expect(lastTold(model)).toContain('You hold no collection "pay"');
  });
});

test('the command line adds, lists, searches and removes', async () => {
  const { reach, json } = await cliProject({ files: { 'docs/a.md': HANDBOOK } });
  const added = await reach('knowledge', 'add', 'docs', 'absent.md', '--collection', 'office', '--domain', 'hr');
  expect(added).toMatchObject({ status: 1, stdout: '2 documents: 1 added, 1 failed.\n' });
  expect(added.stderr).toMatch(/\[1\/2\] added .*a\.md \(2 passages\)[\s\S]*There is no file or folder/);
  expect((await reach('knowledge', 'list')).stdout).toMatch(/office +hr +2 /);
  expect((await json('knowledge', 'search', 'leave')).json.items[0].text).toContain('25 days');
  await reach('knowledge', 'remove', '--collection', 'office');
  expect((await json('knowledge', 'search', 'leave', '--collection', 'office')).json.error.code).toBe(
    'unknown_collection',
  );
});

test('a passage about one sentence of the input is told, under its title once, and a stray word brings none', async () => {
  const { reach, model, folder } = await scriptedRuntime(['好'], { agent: { knowledge: ['c'] } });
  const file = join(folder, '退货政策.md');
  writeFileSync(file, '# 退货政策\n## 期限\n七天内可以退货。Thanks!');
  await reach.knowledge.add({ collection: 'c', sources: [file] });
  await reach.run({ input: '几天内可以退货？我之前说过住在哪里？请顺便告诉我明早北京的气温和风力。' });
  await reach.run({ input: 'Plan a walking tour of Rome for next spring. Thanks!' });
  const [about, stray] = model.requests.map(({ messages }) => messages[0].text);
  expect(about).toContain('\n退货政策 > 期限\n七天内');
  expect(stray).not.toContain('退货');
});
