import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fileTools } from '#internal/tools/files/index.js';
import { makeProject } from './project.js';

function setUp(content) {
  const project = makeProject(content);
  const tools = Object.fromEntries(fileTools(project.files).map((tool) => [tool.name, tool]));
  const run = (name, args) => tools[name].run(args, { ...project.cli, signal: new AbortController().signal });
  return { ...project, tools, run };
}

test('a written file is read back whole or by range', async () => {
  const { run } = setUp();
  expect(await run('write_file', { path: '笔记/a.md', content: '一\n二\n三\n' })).toEqual({
    path: '笔记/a.md',
    bytes: 12,
  });
  expect(await run('read_file', { path: '笔记/a.md' })).toMatchObject({ content: '一\n二\n三\n' });
  expect(await run('read_file', { path: '笔记/a.md', offset: 2, limit: 1 })).toMatchObject({ content: '二\n' });
  expect(await run('read_file', { path: 'b.md' })).toMatchObject({ status: 'not_found' });
});

test('a replaced file keeps its mode and leaves no draft', async () => {
  const { run, at } = setUp({ 'workspace/go.sh': 'old' });
  chmodSync(at('workspace/go.sh'), 0o750);
  await run('write_file', { path: 'go.sh', content: 'new' });
  expect(readFileSync(at('workspace/go.sh'), 'utf8')).toBe('new');
  expect(statSync(at('workspace/go.sh')).mode & 0o777).toBe(0o750);
  expect(readdirSync(at('workspace'))).toEqual(['go.sh']);
});

test('a change in the project is external, and a private path is refused', () => {
  const { tools, cli } = setUp({ 'a.txt': 'x' });
  expect(tools.write_file.assess({ path: 'a.txt' }, cli)).toEqual({});
  expect(tools.write_file.assess({ path: '../a.txt' }, cli)).toMatchObject({ effect: 'external' });
  expect(tools.read_file.assess({ path: '../.env' }, cli).refusal.code).toBe('path_private');
});

test('a listing leaves out what is private and names the project', async () => {
  const { run, root } = setUp({ '.env': 'x', '.reach/db': 'x', 'src/a.js': 'xy', 'node_modules/b/c.js': 'x' });
  expect(await run('list_files', {})).toMatchObject({ entries: [], project: root });
  const { entries } = await run('list_files', { path: root, recursive: true });
  expect(entries.map((entry) => entry.name)).toEqual(['node_modules', 'src', 'src/a.js']);
});
