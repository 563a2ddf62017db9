import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { readTable } from '#internal/cli/batch/read.js';
import { fill } from '#internal/cli/batch/template.js';
import { cliProject } from '../cli/project.js';
import { latch } from '../support/runtime.js';

const config = { agents: { helper: {} } };
const echo = ({ messages }) => `Re: ${messages.at(-1).text}`;
const rowsIn = (text) => parse(text, { bom: true, columns: true });

async function read(content, wanted = ['name', 'note'], encoding = undefined) {
  const { folder } = await cliProject({ files: { 'in.csv': content } });
  return readTable(join(folder, 'in.csv'), wanted, encoding);
}

const CLEAN = 'name,note\n小林,"a, b; ""c""\nd"\nWu,007\n';

test.each([
  ['clean', CLEAN],
  ['a byte order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['a space after each comma', 'name, note\n小林, "a, b; ""c""\nd"\nWu, 007\n'],
  ['semicolons under a sep line', 'sep=;\nname;note\n小林;"a, b; ""c""\nd"\nWu;007'],
  ['UTF-16 with tabs', Buffer.from('\ufeffname\tnote\n小林\t"a, b; ""c""\nd"\nWu\t007\n', 'utf16le')],
  [
    'a title, empty rows and empty columns',
    'Notes, 2027,,\n,,,\n,name,note,\n,小林,"a, b; ""c""\nd",\n\n,,,\n,Wu,007,\n',
  ],
])('a file with %s gives the same rows', async (_, content) => {
  const { rows } = await read(content);
  expect(rows.map(({ values }) => fill('{{name}}|{{ Note }}', values))).toEqual(['小林|a, b; "c"\nd', 'Wu|007']);
});

test.each([
  [
    'GBK',
    Buffer.concat([Buffer.from(`name,note\n${'a,b\n'.repeat(50)}`), Buffer.from('d0a1c1d6', 'hex')]),
    'not text in utf-8',
  ],
  ['a NUL', 'name,note\n1,2\n3,4\0\n', 'line 3 has a NUL'],
  ['other columns', 'title,body\n1,2\n', 'The likeliest header is: title, body'],
  ['a column twice', 'name,note,Note\n1,2,3\n', 'Two columns'],
  ['an open quote', 'name,note\n1,"2\n3,4\n', 'Quote Not Closed'],
  ['only a header', 'name,note\n', 'no rows'],
])('a file with %s is refused with the cause', async (_, content, told) => {
  await expect(read(content)).rejects.toThrow(told);
});

test('one column may hold bare commas, and GBK is read when it is named', async () => {
  const content = Buffer.concat([Buffer.from('input\nyes, no\n'), Buffer.from('d0a1c1d6', 'hex')]);
  expect((await read(content, ['input'], 'gbk')).rows.map(({ values }) => values.input)).toEqual(['yes, no', '小林']);
});

test('a bad row fails alone, and a rerun does only what failed or is new', async () => {
  let down = true;
  const script = (request) =>
    down && request.messages[0].text === 'Do b' ? Promise.reject(new Error('Down')) : echo(request);
  const project = await cliProject({ script, config, files: { 'in.csv': 'id,text\n1,a\n2,b\n3,c,extra\n4,\n5,a\n' } });
  const run = () => project.json('batch', 'in.csv', '--prompt', 'Do {{text}}');
  const first = await run();
  expect(first).toMatchObject({ status: 1, json: { completed: 2, failed: 3 } });
  expect(first.stderr).toContain('Line 4: It has 3 cells');

  down = false;
  project.server.requests.length = 0;
  project.write('in.csv', 'id,text\n0,{{id}}\n1,a\n2,b\n5,a\n');
  expect(await run()).toMatchObject({ status: 0, json: { completed: 4, earlier: 2 } });
  expect(rowsIn(project.read('in.out.csv')).map(({ id, output }) => `${id} ${output}`)).toEqual([
    '0 Re: Do {{id}}',
    '1 Re: Do a',
    '2 Re: Do b',
    '5 Re: Do a',
  ]);
  expect(project.server.requests).toHaveLength(2);

  rmSync(join(project.folder, 'in.out.csv'));
  expect((await run()).json).toMatchObject({ completed: 4, earlier: 0 });
});

test('a batch that is killed goes on where it stopped, within its concurrency', async () => {
  let gate = latch().opened;
  const script = (request) => (Number(request.messages[0].text) > 3 && gate) || echo(request);
  const lines = [1, 2, 3, 4, 5, 6].map((n) => JSON.stringify({ input: `${n}` }));
  const project = await cliProject({ script, config, files: { 'in.jsonl': `${lines.join('\r\n')}\n\n{broken\n` } });
  const { child, ended } = project.start('batch', 'in.jsonl', '--concurrency', '2');
  await expect.poll(() => project.server.requests).toHaveLength(5);
  child.kill('SIGKILL');
  await ended;

  gate = undefined;
  expect((await project.json('batch', 'in.jsonl')).json).toMatchObject({ completed: 6, earlier: 3, failed: 1 });
  const results = project
    .read('in.out.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(results.map(({ output }) => output)).toEqual([
    'Re: 1',
    'Re: 2',
    'Re: 3',
    'Re: 4',
    'Re: 5',
    'Re: 6',
    undefined,
  ]);
  expect(project.server.requests).toHaveLength(8);
});

test("no cell becomes a formula, and none of the user's columns or files is replaced", async () => {
  const files = { 'in.csv': 'input,status,=head\n@x,-5,+SUM(A1)\n', 'mine.csv': 'precious' };
  const project = await cliProject({ script: [' =HYPERLINK("x")'], config, files });
  await project.reach('batch', 'in.csv');
  expect(rowsIn(project.read('in.out.csv'))).toMatchObject([
    {
      input: "'@x",
      status: '-5',
      "'=head": "'+SUM(A1)",
      output: expect.stringMatching(/^' ?=HYPER/),
      reach_status: 'completed',
    },
  ]);
  expect((await project.reach('batch', 'in.csv', '--out', 'mine.csv')).status).toBe(2);
  expect((await project.reach('batch', 'in.csv', '--out', 'in.csv', '--fresh')).status).toBe(2);
  expect([project.read('mine.csv'), project.read('in.csv')]).toEqual([files['mine.csv'], files['in.csv']]);
});
