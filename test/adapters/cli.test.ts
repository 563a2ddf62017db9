import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { cliProject } from '../cli/project.js';
import { replayProjectAtEnd } from '../support/replays.js';
import { answer, app, start } from './dify-app.js';

const parrot = stringify(app({ begin: start(), tell: answer('You said {{#sys.query#}}') }));

test('an export as Windows saves it is imported and runs, and a second import overwrites nothing', async () => {
  const saved = Buffer.from(`\ufeff${parrot.replaceAll('\n', '\r\n')}`, 'utf16le');
  const { json, reach, write, read, folder } = await cliProject({ files: { 'app.yml': saved } });
  replayProjectAtEnd(join(folder, 'demo'));
  expect(await json('import', 'dify', 'app.yml')).toMatchObject({
    status: 0,
    json: { runnable: true, unsupported: [], needs: [] },
  });
  expect((await json('run', '--config', 'demo/reach.yaml', '你好')).json.output).toBe('You said 你好');

  const edited = `# Mine\n${read('demo/workflow.yaml')}`;
  write('demo/workflow.yaml', edited);
  expect(await reach('import', 'dify', 'app.yml')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--out'),
  });
  expect(read('demo/workflow.yaml')).toBe(edited);
});

test('a result that is not runnable exits with 1 and says why', async () => {
  const files = { 'crew/agents.yaml': 'a: { role: A }\nb: { role: B }', 'crew/tasks.yaml': 'job: { description: Do }' };
  const { reach } = await cliProject({ files });
  expect(await reach('import', 'crewai', 'crew', '--out', 'new')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('job: No agent'),
  });
});

test.for([
  ['dify', 'missing.yml', 'no such file'],
  ['dify', 'other.yml', 'Dify export'],
  ['dify', 'broken.yml', 'line 1'],
  ['crewai', 'none', 'holds no crew'],
  ['crewai', 'twins', 'a name of its own'],
])('import %s %s names the cause', async ([kind, path, cause]) => {
  const twins = JSON.stringify({ tasks: [{ name: 'write' }, { name: 'write' }] });
  const files = { 'other.yml': 'a: 1', 'broken.yml': 'a: b: c', 'none/main.py': '', 'twins/crew.jsonc': twins };
  const { json } = await cliProject({ files });
  const error = { code: 'invalid_import', message: expect.stringContaining(cause) };
  expect(await json('import', kind, path)).toMatchObject({ status: 2, json: { error } });
});
