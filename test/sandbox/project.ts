import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Files } from '#internal/sandbox/files/files.js';

/** A project folder with the default layout, holding `content` by path, and removed after the test. */
export function makeProject(content = {}, { workspace = 'workspace' } = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'reach-sandbox-')));
  onTestFinished(() => rmSync(base, { recursive: true, force: true }));
  const root = join(base, 'project');
  const at = (path) => join(root, path);
  const put = (path, bytes, options) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), bytes, options);
  };
  mkdirSync(root);
  for (const [path, bytes] of Object.entries(content)) put(path, bytes);

  const folders = {
    data: at('.reach'),
    workspace: at(workspace),
    workspaces: at('.reach/workspaces'),
    config: at('reach.yaml'),
    skills: [at('skills')],
  };
  const files = new Files(folders);
  const caller = (user = 'local') => ({ user, agent: 'helper', taskId: 't', workspace: files.workspaceOf(user) });
  return { root, at, put, folders, files, caller, cli: { ...caller(), project: root } };
}
