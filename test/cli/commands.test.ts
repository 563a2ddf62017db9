import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { table } from '#internal/cli/format.js';
import { scratchFolder } from '../support/runtime.js';
import { cliProject } from './project.js';

test('help loads neither the runtime nor any library but the parser', async () => {
  const coverage = scratchFolder();
  const { reach } = await cliProject({ env: { NODE_V8_COVERAGE: coverage } });

  const { status, stdout } = await reach('--help');

  expect([status, stdout]).toEqual([0, expect.stringContaining('approvals')]);
  const { result } = JSON.parse(readFileSync(join(coverage, readdirSync(coverage)[0]), 'utf8'));
  const files = result.map(({ url }) => url).filter((url) => url.startsWith('file:'));
  expect(files.filter((url) => !/\/dist\/(cli|base)\/[^/]+$|\/commander\//.test(url))).toEqual([]);
});

test.for([
  ['an unknown command', {}, ['taks'], 2, /Did you mean tasks/],
  ['a wrong option value', {}, ['tasks', 'list', '--limit', 'ten'], 2, /whole number/],
  ['an empty task', {}, ['run', ' '], 2, /task is empty/],
  ['arguments that are not JSON', {}, ['tools', 'call', 'read_file', '{path:x}'], 2, /not a JSON object/],
  ['a misspelt config key', { 'reach.yaml': '\nmodle: a/b\n' }, ['run', 'Hi'], 2, /2.*modle.*"model"/s],
  ['a missing config file', {}, ['run', 'Hi', '--config', 'other.yaml'], 2, /other\.yaml/],
  ['a missing key', {}, ['run', 'Hi', '--model', 'deepseek/any'], 2, /DEEPSEEK_API_KEY/],
  ['an unknown agent', {}, ['run', 'Hi', '--agent', 'nobody'], 2, /assistant/],
  ['a data folder that cannot be made', { '.reach': 'a file' }, ['tasks', 'list'], 2, /\.reach/],
  ['an unknown task', {}, ['tasks', 'resume', 'nothing'], 1, /reach tasks list/],
])('%s gives one message with cause and fix', async ([, files, args, expected, pattern]) => {
  const { json } = await cliProject({ files });

  const { status, stderr, json: printed } = await json(...args);

  expect(status).toBe(expected);
  expect(stderr).toMatch(pattern);
  expect(stderr).toBe(`Error (${printed.error.code}): ${printed.error.message}\n${printed.error.hint}\n`);
});

test('an endpoint that serves no model fails the task by name, without a stack trace', async () => {
  const server = createServer((_, response) => response.writeHead(404).end('<html>Not found</html>'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  const config = { providers: { gone: { baseUrl } }, model: 'gone/model' };
  const { reach } = await cliProject({ config });

  const { status, stderr } = await reach('run', 'Hi');

  expect(status).toBe(1);
  expect(stderr).toMatch(/gone.*404/);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('init writes a config that works, also with a BOM and CRLF, and never overwrites one', async () => {
  const { reach, read, write } = await cliProject({ files: { '.gitignore': 'dist' } });

  expect((await reach('init')).status).toBe(0);
  expect(read('.gitignore')).toBe('dist\n.reach\n');

  const saved = `\uFEFF${read('reach.yaml').replaceAll('\n', '\r\n')}`;
  write('reach.yaml', saved);
  const { stdout } = await reach('tools', 'list', '--agent', 'assistant');
  expect(stdout).toMatch(/^ask_user /m);
  expect(stdout).not.toMatch(/^http_request /m);
  expect((await reach('init')).status).toBe(2);
  expect(read('reach.yaml')).toBe(saved);
});

test('doctor passes a sound project, and reports a config that cannot be read', async () => {
  const { json, reach, write } = await cliProject({ script: [] });
  const sound = await json('doctor');
  expect(sound.status).toBe(0);
  expect(sound.json.items).toContainEqual(expect.objectContaining({ name: 'model', status: 'ok' }));

  write('reach.yaml', 'limits: [');
  expect(await reach('doctor')).toMatchObject({ status: 2, stdout: expect.stringMatching(/^✗ config .*reach\.yaml/) });
});

test('tools call prints the data, or the error with status 1', async () => {
  const { json, reach } = await cliProject({ files: { 'notes.txt': 'Thursday' } });

  expect(await reach('tools', 'call', 'read_file', '{"path":"notes.txt"}')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Thursday'),
  });
  const missing = await json('tools', 'call', 'read_file', '{"path":"other.txt"}');
  expect(missing).toMatchObject({ status: 1, json: { status: 'not_found' } });
});

test('a table lines up wide characters and keeps each cell on its line', () => {
  const columns = { NAME: ([name]) => name, NOTE: ([, note]) => note };
  const rows = [
    ['研究员', 'one\ntwo'],
    ['a', '\x1b'],
  ];

  expect(table(rows, columns, '')).toBe('NAME    NOTE\n研究员  one two\na       \\u001b');
});

test('a key with a role that the policy lacks is made with a warning', async () => {
  const { reach } = await cliProject({ config: { policy: { roles: { 客服: { tools: ['*'] } } } } });
  const { status, stderr } = await reach('keys', 'create', '--user', 'lin', '--role', '客户', '客服', 'admin');
  expect([status, stderr.match(/Warning.*/g)]).toEqual([0, [expect.stringMatching(/"客户".*has: 客服/)]]);
});
