import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { call } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { cliProject } from '../cli/project.js';

const agents = { helper: { tools: ['write_file', 'delete_file'] } };

test('a task is rolled back, listed, exported and verified, and an edit makes verify exit with 1', async () => {
  const script = [call('write_file', { path: 'a.txt', content: 'new' }), 'Over.'];
  const { reach, json, read, folder } = await cliProject({
    script,
    config: { agents },
    files: { 'workspace/a.txt': 'old' },
    replays: false,
  });
  const { id } = (await json('run', 'Go')).json;
  expect(await reach('tasks', 'rollback', id)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Undone: write_file'),
  });
  expect(read('workspace/a.txt')).toBe('old');
  expect((await reach('audit', 'list')).stdout).toMatch(/undo_write_file.*\n.*helper +allowed +ok +write_file/);

  await reach('audit', 'export', 'kept.jsonl');
  expect(await reach('audit', 'verify', '--head', 'kept.jsonl')).toMatchObject({ status: 0 });
  const database = new DatabaseSync(join(folder, '.reach/reach.db'));
  database.exec("UPDATE events SET payload = replace(payload, 'Over.', 'Other')");
  database.close();
  expect(await json('audit', 'verify')).toMatchObject({ status: 1, json: { ok: false, faults: [{ task: id }] } });
});

test('policy explain names the rule that decides', async () => {
  const rules = [{ name: 'no-hr', decision: 'deny', args: { path: 'hr/*' } }];
  const { reach } = await cliProject({ config: { agents, policy: { rules } } });
  const { stdout } = await reach('policy', 'explain', 'delete_file', '{"path":"hr/a"}');
  expect(stdout).toMatch(/^deny: .*\n {2}rule: no-hr/);
});

test('at a terminal, a dangerous call runs only after a second confirmation', async (context) => {
  const script = [call('delete_file', { path: 'a.txt' }), 'Over.'];
  const { terminal, read } = await cliProject({ script, config: { agents }, files: { 'workspace/a.txt': 'old' } });
  const running = terminal(context, 'run', 'Go');
  for (const second of ['y', 'confirm']) {
    await running.sees('Allow it?');
    expect(read('workspace/a.txt')).toBe('old');
    running.type('y\r');
    await running.sees('Type "confirm"');
    running.type(`${second}\r`);
  }
  expect([(await running.ended).status, read('workspace/a.txt')]).toEqual([0, undefined]);
});
