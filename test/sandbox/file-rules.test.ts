import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withFile, writeAtomically } from '#internal/sandbox/files/disk.js';
import { makeProject } from './project.js';

const CONTENT = {
  '../outside.txt': 'SECRET',
  '.env': 'SECRET',
  '.git/config': 'SECRET',
  '.git/HEAD': 'main',
  '.reach/reach.db': 'SECRET',
  '.reach/workspaces/bob/diary.txt': 'SECRET',
  'reach.yaml': 'model: x',
  'skills/pdf/SKILL.md': 'skill',
  'src/app.js': 'code',
  'workspace/notes/a.txt': 'mine',
};

function outcome(view, path, access) {
  try {
    return view.locate(path, access).area;
  } catch (error) {
    return error.code;
  }
}

describe('workspaces', () => {
  test('keep the names under which they are stored', () => {
    const { files, at } = makeProject();
    expect(files.workspaceOf('local')).toBe(at('workspace'));
    expect(files.workspaceOf('u1')).toBe(at('.reach/workspaces/u1'));
    expect(basename(files.workspaceOf('Ann@example.com'))).toBe('ann_example_com+82ea3dbb6e4571b0eb310a5fd14405c4');
  });

  test('are one safe folder for each id, even where case is ignored', async () => {
    const { files, at } = makeProject();
    const awkward = ['..', '.', '', 'Bob', 'bob', 'LOCAL', 'con', '张三', '李四', '\ud800', '\ud801', 'x'.repeat(999)];
    const id = fc.oneof(fc.constantFrom(...awkward), fc.string(), fc.string({ unit: 'binary' }));
    const property = fc.property(fc.uniqueArray(id, { minLength: 2 }), (ids) => {
      const folders = ids.map((user) => files.workspaceOf(user));
      expect(new Set(folders.map((folder) => folder.toLowerCase())).size).toBe(ids.length);
      for (const folder of folders) {
        expect(dirname(folder)).toBe(at('.reach/workspaces'));
        expect(basename(folder)).toMatch(/^(?!con$)[a-z0-9_+-]{1,80}$/);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('paths', () => {
  test.each([
    ['notes/a.txt', 'read', 'workspace'],
    ['new/deep/b.txt', 'write', 'workspace'],
    ['src/app.js', 'read', 'project'],
    ['src/app.js', 'edit', 'project'],
    ['src/app.js', 'write', 'workspace'],
    ['../src/app.js', 'write', 'project'],
    ['reach.yaml', 'read', 'project'],
    ['.env.example', 'write', 'workspace'],
    ['../../outside.txt', 'read', 'path_outside'],
    ['../../project-two/x', 'write', 'path_outside'],
    ['.env', 'read', 'path_private'],
    ['../.ENV.local', 'read', 'path_private'],
    ['../.env.', 'read', 'path_private'],
    ['../certs/server.key', 'read', 'path_private'],
    ['.git/config', 'read', 'path_private'],
    ['.reach/reach.db', 'read', 'path_private'],
    ['../.reach/workspaces/bob/diary.txt', 'read', 'path_private'],
    ['reach.yaml', 'edit', 'path_read_only'],
    ['../Reach.yaml', 'write', 'path_read_only'],
    ['../skills/new/SKILL.md', 'write', 'path_read_only'],
    ['repo/.git/hooks/pre-commit', 'write', 'path_read_only'],
    ['a\0b', 'write', 'bad_path'],
    ['x/'.repeat(5000), 'write', 'bad_path'],
    ['notes/a.txt/b', 'write', 'not_a_folder'],
  ])('from the CLI, case %#', (path, access, expected) => {
    const { files, cli } = makeProject(CONTENT);
    expect(outcome(files.viewOf(cli), path, access)).toBe(expected);
  });

  test('another user has a workspace inside the data folder, and nothing else', () => {
    const { files, caller, at, root } = makeProject(CONTENT);
    const view = files.viewOf(caller('ann'));
    expect(outcome(view, 'a.txt', 'write')).toBe('workspace');
    for (const path of ['../bob/diary.txt', '../../reach.db', at('src/app.js'), at('workspace/notes/a.txt')]) {
      expect(outcome(view, path, 'read')).toBe('path_outside');
    }
    const fromCli = files.viewOf({ ...caller('ann'), project: root });
    expect(outcome(fromCli, at('workspace/notes/a.txt'), 'read')).toBe('path_private');
  });

  test('a workspace that is the whole project still guards what is in it', () => {
    const { files, caller } = makeProject(CONTENT, { workspace: '.' });
    const view = files.viewOf(caller());
    expect(outcome(view, 'src/app.js', 'write')).toBe('workspace');
    expect(outcome(view, '.reach/workspaces/bob/diary.txt', 'read')).toBe('path_private');
    expect(outcome(view, 'reach.yaml', 'write')).toBe('path_read_only');
  });

  test('links count as where they lead, dangling or not', () => {
    const { files, cli, at } = makeProject(CONTENT);
    symlinkSync('../.env', at('workspace/settings'));
    symlinkSync('../../not-yet', at('workspace/dangling'));
    symlinkSync('missing/../loop', at('workspace/loop'));
    const view = files.viewOf(cli);
    expect(outcome(view, 'settings', 'read')).toBe('path_private');
    expect(outcome(view, 'dangling/x.txt', 'write')).toBe('path_outside');
    expect(outcome(view, 'loop', 'write')).toBe('bad_path');
    expect(view.locate('dangling', 'remove').path).toBe(at('workspace/dangling'));
  });

  test('no path through any links reads a secret or writes outside the workspace unasked', async () => {
    const { files, cli, at, root } = makeProject(CONTENT);
    const names = ['..', '..', '.', 'one', 'two', 'new', 'notes', 'workspace', '.reach', 'reach.db', '.env', 'src'];
    const path = fc
      .tuple(fc.constantFrom('', `${root}/`), fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 4 }))
      .map(([start, parts]) => start + parts.join('/'));
    const seen = new Set();
    const property = fc.property(path, path, path, async (one, two, asked) => {
      rmSync(at('workspace'), { recursive: true });
      mkdirSync(at('workspace/notes'), { recursive: true });
      symlinkSync(one, at('workspace/one'));
      symlinkSync(two, at('workspace/two'));
      const view = files.viewOf(cli);
      seen.add(outcome(view, asked, 'read'));
      if (['workspace', 'project'].includes(outcome(view, asked, 'read'))) {
        const text = await withFile(view.locate(asked, 'read'), (file) => file.readFile('utf8')).catch(() => '');
        expect(text).not.toBe('SECRET');
      }
      if (outcome(view, asked, 'write') !== 'workspace') return;
      const place = view.locate(asked, 'write');
      await writeAtomically(place, 'x').catch((error) => expect(error.code).toBe('not_a_file'));
      expect(`${realpathSync(place.path)}/`.startsWith(at('workspace/'))).toBe(true);
    });
    await fc.assert(property, { seed: 2, numRuns: 400 });
    expect([...seen]).toEqual(expect.arrayContaining(['workspace', 'project', 'path_outside', 'path_private']));
  });

  test.runIf(process.platform === 'linux')('a folder swapped for a link after the check is not followed', async () => {
    const { files, caller, at } = makeProject({ ...CONTENT, '.reach/a.txt': 'SECRET' });
    const place = files.viewOf(caller()).locate('notes/a.txt', 'write');
    renameSync(at('workspace/notes'), at('workspace/old'));
    symlinkSync(at('.reach'), at('workspace/notes'));

    await expect(withFile(place, (file) => file.readFile())).rejects.toMatchObject({ code: 'bad_path' });
    await expect(writeAtomically(place, 'x')).rejects.toMatchObject({ code: 'bad_path' });
    await expect(writeAtomically({ ...place, path: at('workspace/notes/new/b') }, 'x')).rejects.toThrow();
    expect(readFileSync(at('.reach/a.txt'), 'utf8')).toBe('SECRET');
    expect(existsSync(at('.reach/new'))).toBe(false);
  });
});
