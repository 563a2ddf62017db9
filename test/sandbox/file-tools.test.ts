import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { fileTools } from '#internal/tools/files/index.js';
import { pdf } from '../documents/samples.js';
import { embeddedOnly } from '../support/database.js';
import { makeProject } from './project.js';
import { openProject } from './tools.js';

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const GBK = Buffer.from('c4e3bac3cac0bde7', 'hex');

describe('read_file', () => {
  test('names the files that a wrong path may have meant, but no private one', async () => {
    const { use, perform } = await openProject({ 'workspace/预算-2031.txt': 'a', 'workspace/.env.local': 'b' });

    expect((await use('read_file', { path: 'old/预算.md' })).error.message).toMatch(/There is "预算-2031.txt"\.$/);
    expect((await use('read_file', { path: 'env' })).error.message).toBe('"env" does not exist.');
    expect((await perform(['read_file', { path: '预算' }])).told[0]).toMatch(/<external[^>]*>\n.*预算-2031/);
  });

  test('reads what was written, whole or by range', async () => {
    const { use } = await openProject();
    const path = '笔记/a.md';
    expect((await use('write_file', { path, content: '一\n二\n三\n' })).data).toEqual({ path, bytes: 12 });
    expect((await use('read_file', { path })).data).toEqual({ path, content: '一\n二\n三\n' });
    const lines = { first: 2, last: 2, total: 3 };
    expect((await use('read_file', { path, offset: 2, limit: 1 })).data).toEqual({ path, content: '二\n', lines });
    expect((await use('read_file', { path, offset: 9 })).error.message).toMatch(/has 3 lines/);
    expect(await use('read_file', { path: 'b.md' })).toMatchObject({ status: 'not_found' });
  });

  test.each(['\n', '\r\n', '\r'])('counts lines that end in %j, as a search does', async (end) => {
    const { use } = await openProject({ 'workspace/f': ['一', '二', '三'].join(end) });
    const { data } = await use('read_file', { path: 'f', offset: 2, limit: 1 });
    expect(data).toMatchObject({ content: `二${end}`, lines: { first: 2, total: 3 } });
    expect((await use('search_files', { pattern: '^二$' })).data.matches).toEqual([{ path: 'f', line: 2, text: '二' }]);
  });

  test('prefers the workspace, then tries the project, but never its keys', async () => {
    const { use, at } = await openProject({ a: 'project', b: 'project', 'workspace/a': 'mine', '.env': 'KEY' });
    expect((await use('read_file', { path: 'a' })).data.content).toBe('mine');
    expect((await use('read_file', { path: 'b' })).data).toEqual({ path: at('b'), content: 'project' });
    expect(await use('read_file', { path: '.env' })).toMatchObject({
      status: 'denied',
      error: { code: 'path_private' },
    });
  });

  test('decodes text as it was saved, or says why it cannot', async () => {
    const { use } = await openProject({ bom: '\ufeff你好', wide: utf16('你好'), gbk: GBK, 'a.html': '<p>你好</p>' });
    for (const path of ['bom', 'wide']) expect((await use('read_file', { path })).data.content).toBe('你好');
    expect((await use('read_file', { path: 'a.html' })).data.content).toBe('<p>你好</p>');
    expect((await use('read_file', { path: 'gbk' })).error.hint).toMatch(/encoding/);
    expect((await use('read_file', { path: 'gbk', encoding: 'gbk' })).data.content).toBe('你好世界');
  });

  test('gives the text of a PDF and of a Word file', async () => {
    const word = readFileSync(new URL('../documents/fixtures/note.docx', import.meta.url));
    const { use } = await openProject({ 'a.pdf': pdf('Quarterly report', '季度报告'), 'a.docx': word });
    expect((await use('read_file', { path: 'a.pdf' })).data.content).toMatch(/Quarterly report\s+季度报告/);
    expect((await use('read_file', { path: 'a.docx' })).data.content).toMatch(/^# /);
  });

  test('names a binary file, and refuses a folder or a pipe', async () => {
    const { use, at } = await openProject({ 'workspace/a.png': Buffer.from([137, 80, 0, 0]) });
    execFileSync('mkfifo', [at('workspace/pipe')]);
    expect((await use('read_file', { path: 'a.png' })).data).toEqual({ path: 'a.png', binary: true, bytes: 4 });
    for (const path of ['.', 'pipe']) expect((await use('read_file', { path })).error.code).toBe('not_a_file');
  });
});

describe('changing files', () => {
  test('a replaced file keeps its mode and leaves no draft', embeddedOnly, async () => {
    const { use, at } = await openProject({ 'workspace/go.sh': 'old' });
    chmodSync(at('workspace/go.sh'), 0o750);
    await use('write_file', { path: 'go.sh', content: 'new' });
    expect(readFileSync(at('workspace/go.sh'), 'utf8')).toBe('new');
    expect(statSync(at('workspace/go.sh')).mode & 0o777).toBe(0o750);
    expect(readdirSync(at('workspace'))).toEqual(['go.sh']);
  });

  test.each([
    ['plain', 'a\nb\nc', 'a\n$&\n甲\nc'],
    ['CRLF with a byte order mark', '\ufeffa\r\nb\r\nc', '\ufeffa\r\n$&\r\n甲\r\nc'],
    ['CR', 'a\rb\rc', 'a\r$&\r甲\rc'],
    ['UTF-16', utf16('a\r\nb\r\nc'), utf16('a\r\n$&\r\n甲\r\nc')],
  ])('an edit of a %s file changes only its passage', async (_, before, after) => {
    const { use, at } = await openProject({ 'workspace/f': before });
    await use('edit_file', { path: 'f', old_text: 'b\nc', new_text: '$&\n甲\nc' });
    expect(readFileSync(at('workspace/f'))).toEqual(Buffer.from(after));
  });

  test('an edit that is unclear or would damage the file changes nothing', async () => {
    const { use, at } = await openProject({ 'workspace/f': 'x x', 'workspace/gbk': Buffer.from([...GBK, 120]) });
    const edit = (path, old_text, more) => use('edit_file', { path, old_text, new_text: 'y', ...more });
    expect((await edit('f', 'x')).error.code).toBe('text_ambiguous');
    expect((await edit('f', 'z')).error.code).toBe('text_not_found');
    expect((await edit('gbk', 'x')).error.code).toBe('not_editable');
    expect((await edit('f', 'x', { replace_all: true })).data.replacements).toBe(2);
    expect(readFileSync(at('workspace/f'), 'utf8')).toBe('y y');
  });

  test('a change in the project asks, and is then made in place', async () => {
    const { use, perform, at } = await openProject({ 'src/a.js': 'one\ntwo\n' });
    const edit = { path: 'src/a.js', old_text: 'two', new_text: 'three' };
    expect((await use('edit_file', edit)).status).toBe('denied');
    const { asked } = await perform(['edit_file', { ...edit, old_text: 'absent' }], ['edit_file', edit]);
    expect(asked).toMatchObject([{ reason: expect.stringContaining(at('src/a.js')) }]);
    expect(readFileSync(at('src/a.js'), 'utf8')).toBe('one\nthree\n');
  });

  test('a call that was passed for the workspace cannot end up in the project', async () => {
    const { files, cli, at } = makeProject({ 'a.txt': 'old' });
    const edit = fileTools(files).find(({ name }) => name === 'edit_file');
    const result = await edit.run({ path: 'a.txt', old_text: 'old', new_text: 'new' }, { ...cli, effect: 'write' });
    expect(result.error.code).toBe('path_changed');
    expect(readFileSync(at('a.txt'), 'utf8')).toBe('old');
  });

  test('a move makes its folders, and neither overwrites nor carries off what is guarded', async () => {
    const { use, perform, at } = await openProject({ 'workspace/a/x': 'x', 'workspace/b': 'b' });
    expect((await use('move_file', { from: 'a', to: 'c/d' })).status).toBe('ok');
    expect(readFileSync(at('workspace/c/d/x'), 'utf8')).toBe('x');
    expect((await use('move_file', { from: 'b', to: 'c/d/x' })).error.code).toBe('file_exists');
    expect((await use('move_file', { from: 'c', to: 'c/e' })).error.code).toBe('bad_path');
    expect((await use('move_file', { from: 'a', to: 'e/f' })).status).toBe('not_found');
    expect((await perform(['move_file', { from: '.', to: '../elsewhere' }])).told[0]).toMatch(/path_read_only/);
  });

  test('a delete asks, removes a link and not its target, and spares a full folder', embeddedOnly, async () => {
    const { perform, at } = await openProject({ 'workspace/full/a': 'a' });
    symlinkSync('full/a', at('workspace/link'));
    const { asked, told } = await perform(['delete_file', { path: 'link' }], ['delete_file', { path: 'full' }]);
    expect(asked).toHaveLength(2);
    expect(told[1]).toMatch(/folder_not_empty/);
    expect(readdirSync(at('workspace'))).toEqual(['full']);
    expect(existsSync(at('workspace/full/a'))).toBe(true);
  });
});

describe('finding files', () => {
  const content = {
    '.env': 'TODO key',
    'node_modules/b/c.js': 'TODO',
    'src/a.js': 'one\r\n// todo: 修复\r\n',
    'workspace/notes.md': utf16('TODO later'),
    'workspace/gbk.txt': GBK,
  };

  test('a listing leaves out what is private, and names the project', async () => {
    const { use, root } = await openProject(content);
    expect((await use('list_files', {})).data.project).toBe(root);
    const { entries } = (await use('list_files', { path: root, recursive: true })).data;
    const names = ['node_modules', 'src', 'workspace', 'src/a.js', 'workspace/gbk.txt', 'workspace/notes.md'];
    expect(entries.map(({ name }) => name)).toEqual(names);
  });

  test('a search covers the workspace and the project once, and names what it could not read', async () => {
    const { use, at } = await openProject(content);
    symlinkSync('../.env', at('workspace/link'));
    expect((await use('search_files', { pattern: 'todo' })).data).toEqual({
      matches: [
        { path: 'notes.md', line: 1, text: 'TODO later' },
        { path: at('src/a.js'), line: 2, text: '// todo: 修复' },
      ],
      truncated: false,
      unread: ['gbk.txt'],
    });
    expect((await use('search_files', { pattern: '修复$', glob: '**/*.{js,ts}' })).data.matches).toHaveLength(1);
    expect((await use('search_files', { pattern: 'todo', path: 'notes.md' })).data.matches).toHaveLength(1);
    expect((await use('search_files', { pattern: 'a', path: 'absent' })).status).toBe('not_found');
    expect((await use('search_files', { pattern: '(' })).error.code).toBe('bad_pattern');
  });
});
