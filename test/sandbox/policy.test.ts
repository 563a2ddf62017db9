import { chmodSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { needsProgram } from '../support/needs.js';
import { openProject } from './tools.js';

test('a rollback puts back every byte, mode, link and folder', async () => {
  const binary = Buffer.from([0, 255, 1]);
  const { perform, at } = await openProject({ 'workspace/bin': binary, 'workspace/d/go.sh': 'one', 'src/a.js': 'two' });
  chmodSync(at('workspace/d/go.sh'), 0o750);
  symlinkSync('bin', at('workspace/link'));
  const tree = () => readdirSync(at('workspace'), { recursive: true }).sort();
  const before = tree();
  const { handle } = await perform(
    ['write_file', { path: 'new/deep/a.txt', content: 'new' }],
    ['write_file', { path: 'bin', content: 'text' }],
    ['edit_file', { path: 'd/go.sh', old_text: 'one', new_text: 'uno' }],
    ['edit_file', { path: 'src/a.js', old_text: 'two', new_text: 'dos' }],
    ['move_file', { from: 'd', to: 'e/f' }],
    ['delete_file', { path: 'e/f/go.sh' }],
    ['delete_file', { path: 'e/f' }],
    ['delete_file', { path: 'link' }],
    ['run_code', { code: 'await tools.write_file({ path: "scripted", content: "" })' }],
  );

  const { undone, remaining } = await handle.rollback();
  expect([undone.length, remaining]).toEqual([9, []]);
  expect(tree()).toEqual(before);
  expect(readFileSync(at('workspace/bin'))).toEqual(binary);
  expect(['workspace/d/go.sh', 'src/a.js'].map((path) => readFileSync(at(path), 'utf8'))).toEqual(['one', 'two']);
  expect(statSync(at('workspace/d/go.sh')).mode & 0o777).toBe(0o750);
  expect(readlinkSync(at('workspace/link'))).toBe('bin');
});

test('a rollback leaves a file that has changed since', async () => {
  const { perform, put, at } = await openProject();
  const { handle } = await perform(['write_file', { path: 'a', content: 'agent' }]);
  put('workspace/a', 'person');
  expect((await handle.rollback()).remaining).toHaveLength(1);
  expect(readFileSync(at('workspace/a'), 'utf8')).toBe('person');
});

test('an approval shows the diff, however much changes', async () => {
  const lines = (word) => Array.from({ length: 800 }, (_, n) => `${word} ${n}\n`).join('');
  const { perform } = await openProject({ a: 'one\ntwo\n', b: lines('old') });
  const { asked } = await perform(
    ['edit_file', { path: 'a', old_text: 'two', new_text: '二' }],
    ['write_file', { path: '../b', content: lines('new') }],
    ['delete_file', { path: 'a' }],
  );
  const diffs = [' one\n-two\n+二\n', '-old 799\n+new 0\n', '-one\n-二\n'];
  expect(asked.map(({ diff }) => diff)).toEqual(diffs.map((part) => expect.stringContaining(part)));
});

test('a rule allows exactly the command that it names', async (context) => {
  needsProgram(context, 'bwrap');
  const rules = [{ decision: 'allow', command: ["grep -c 'a b' f", 'python3 -'] }];
  const { use } = await openProject({ 'workspace/f': 'a b\n' }, { policy: { rules } });
  expect((await use('run_command', { command: 'grep', args: ['-c', 'a b', 'f'] })).data.stdout).toBe('1\n');
  expect((await use('run_command', { command: 'grep', args: ['-c', 'a', 'b', 'f'] })).status).toBe('denied');
  expect((await use('run_python', { code: 'print(1)' })).status).toBe('denied');
});

test('a script that policy raises runs on that tier or not at all', async (context) => {
  needsProgram(context, 'bwrap');
  const { use, root } = await openProject({}, { policy: { rules: [{ tool: 'run_code', sandbox: 'process' }] } });
  vi.stubEnv('PATH', root);
  onTestFinished(() => vi.unstubAllEnvs());
  expect((await use('run_code', { code: '1 + 1' })).error.code).toBe('sandbox_unavailable');
  vi.unstubAllEnvs();
  expect((await use('run_code', { code: '1 + 1' })).data).toBe(2);
});

test('a database is closed to an agent that does not hold its domain', async () => {
  const sql = { shop: { url: 'shop.db', domain: 'sales' } };
  const statusWith = async (domains) => {
    const { reach } = await openProject(
      { 'shop.db': '' },
      { sql, agents: { clerk: { tools: ['sql_query'], domains } } },
    );
    return (await reach.tools.call('sql_query', { sql: 'SELECT 1' }, { agent: 'clerk' })).status;
  };
  expect([await statusWith(['support']), await statusWith(['sales'])]).toEqual(['denied', 'ok']);
});

test.each(['deny', 'ask'])(
  'a rule to %s on a file holds for a search or a move of the folder above',
  async (decision) => {
    const content = { 'workspace/hr/pay.txt': 'Ann earns 9', 'workspace/shop/tea.txt': 'Tea earns 4' };
    const { use } = await openProject(content, { policy: { rules: [{ decision, resource: 'file:*/hr/*' }] } });
    expect((await use('search_files', { pattern: 'earns' })).data.matches).toMatchObject([{ path: 'shop/tea.txt' }]);
    expect(await use('move_file', { from: 'hr', to: 'open' })).toMatchObject({ error: { code: 'policy_denied' } });
    expect(await use('move_file', { from: 'shop', to: 'store' })).toMatchObject({ status: 'ok' });
  },
);
