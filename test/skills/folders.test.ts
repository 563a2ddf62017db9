import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, scriptedModel } from 'agent-reach/testing';
import { describe, expect, test } from 'vitest';
import { cliProject } from '../cli/project.js';
import { embeddedOnly } from '../support/database.js';
import { withJoined } from '../support/joined.js';
import { needsProgram } from '../support/needs.js';
import { lastTold, openRuntime } from '../support/runtime.js';
import { offered, oneTool, skill, skillProject } from './project.js';

describe('a skill', () => {
  const files = skill('pdf', { body: 'Read FORMS.md first.', files: { 'docs/forms.md': '表单', '.env': 'KEY=1' } });

  test('has only its name and description in the prompt, and the rest is read on demand', async () => {
    const script = [call('skill__pdf'), call('skill__pdf', { file: 'FORMS.md' }), 'Done.'];
    const { reach, model } = await skillProject(files, { script, tools: ['pdf'] });
    await reach.run({ input: 'Fill the form' });
    const prompt = JSON.stringify(model.requests[0].prompt);
    expect(prompt).toContain('The pdf skill');
    expect(prompt).not.toMatch(/forms/i);
    expect(model.requests[1].messages.at(-1).text).toMatch(/^Read FORMS.md first\..*: docs\/forms.md$/s);
    expect(lastTold(model)).toBe('表单');
  });

  test('gives none but its own files, and no tool can change them', embeddedOnly, async () => {
    const { reach, root, folder, open } = await skillProject(files);
    writeFileSync(join(folder, 'private.txt'), 'private');
    symlinkSync(join(folder, 'private.txt'), join(root, 'pdf/link.txt'));
    for (const file of ['.env', 'link.txt', '../../private.txt', join(folder, 'private.txt')]) {
      expect(await reach.tools.call('skill__pdf', { file })).toMatchObject({ error: { code: 'file_not_found' } });
    }
    await reach.close();
    const inside = await openRuntime({ workspace: folder, skills: [root] }, folder);
    const write = await inside.tools.call('write_file', { path: 'skills/new/SKILL.md', content: '' });
    expect(write.error.code).toBe('path_read_only');
    expect(await (await open()).skills.list()).toHaveLength(1);
  });

  test('goes to the default assistant, and to each agent that names it', async () => {
    const { reach, root } = await skillProject(
      { ...files, ...skill('xlsx') },
      { agents: { one: { tools: ['pdf'] }, both: { tools: ['skill__*'] }, none: {}, wrong: { tools: ['pfd'] } } },
    );
    const held = async (agent) => (await reach.tools.list({ agent })).map(({ name }) => name);
    expect(await held('one')).toEqual(['skill__pdf', 'read_artifact']);
    expect(await held('both')).toEqual(['skill__pdf', 'skill__xlsx', 'read_artifact']);
    expect(await held('none')).toEqual([]);
    await expect(reach.run({ agent: 'wrong', input: 'Hi' })).rejects.toMatchObject({ hint: 'Did you mean "pdf"?' });

    const model = scriptedModel(['Hello.']);
    await (await openRuntime({ model, skills: [root] })).run({ input: 'Hi' });
    expect(offered(model)).toEqual(expect.arrayContaining(['read_file', 'skill__pdf', 'skill__xlsx']));
  });

  test('runs a script in the sandbox once a person agrees', async (context) => {
    needsProgram(context, 'bwrap');
    const { reach, model, folder } = await skillProject(
      skill('tidy', { files: { 'scripts/make.sh': 'echo "$1" > made.txt\r\ntouch "$SKILL_DIR/x" || echo fixed\r\n' } }),
      { script: [call('tidy__run', { script: 'scripts/make.sh', args: ['$(id) 好'] }), 'Done.'] },
    );
    const { id, pending } = await reach.run({ input: 'Tidy' });
    await reach.approvals.approve(pending[0].id, { confirm: true });
    await reach.task(id).wait();
    expect(readFileSync(join(folder, 'workspace/made.txt'), 'utf8')).toBe('$(id) 好\n');
    expect(lastTold(model)).toMatch(/<external.*fixed/s);
  });
});

describe('SKILL.md is read', () => {
  const plain = '---\nname: bills\ndescription: 处理发票\n---\nBody\n';
  const saying = (lines) => plain.replace('description: 处理发票', lines);
  test.for([
    ['with a BOM and CRLF', `\ufeff${plain.replaceAll('\n', '\r\n')}`, '处理发票', 0],
    ['as UTF-16', Buffer.from(`\ufeff${plain}`, 'utf16le'), '处理发票', 0],
    ['with a folded description', saying('description: >\n  One\n  two'), 'One two', 0],
    ['with unknown keys', saying('description: One\nargument-hint: [file]'), 'One', 0],
    [
      'with a colon in a value',
      saying('description: Use for: invoices\n  and bills'),
      'Use for: invoices and bills',
      1,
    ],
    ['with a broken key beside a block', saying('description: |\n  A: b\nargument-hint: [a] [b]'), 'A: b', 1],
    ['with a long description', saying(`description: ${'x'.repeat(1500)}`), 'x'.repeat(1500), 1],
    ['with no name', plain.replace('name: bills\n', ''), '处理发票', 1],
  ])('%s', async ([, content, description, warningCount]) => {
    const { reach } = await skillProject({ 'bills/SKILL.md': content });
    const [listed] = await reach.skills.list();
    expect(listed).toMatchObject({ name: 'bills', status: 'ready', description });
    expect(listed.warnings).toHaveLength(warningCount);
    expect((await reach.tools.call('skill__bills')).data).toBe('Body');
  });
});

test('each bad skill is reported with its file and reason, and blocks no other', async () => {
  const http = { url: 'https://example.com/{{city}}' };
  const { reach, model, root, warned } = await skillProject(
    {
      ...skill('good'),
      'bare/SKILL.md': '# No front matter',
      'empty/notes.txt': '',
      'gbk/SKILL.md': Buffer.from(
        '---\nname: gbk\ndescription: handles \xb7\xa2\xc6\xb1 of all kinds and sizes, as they come in\n---\n',
        'latin1',
      ),
      'mute/SKILL.md': '---\nname: mute\n---\n',
      'copy/SKILL.md': skill('good')['good/SKILL.md'],
      ...oneTool('typo', { scirpt: 'a.py' }),
      ...oneTool('lost', { script: 'a.py' }),
      ...oneTool('schema', {
        http: { url: 'https://example.com' },
        input: { type: 'object', properties: { a: { type: 'int' } } },
      }),
      ...oneTool('blank', { http }),
      ...oneTool('roams', { http: { url: 'https://{{host}}/' } }),
    },
    { tools: ['good', 'typo', 'lost__go'] },
  );
  const reasons = Object.fromEntries(
    (await reach.skills.list()).map(({ folder, failure }) => [folder.slice(root.length + 1), failure?.message]),
  );
  const at = (file, reason) => expect.stringMatching(new RegExp(`^${join(root, file)}.*${reason}`));
  expect(reasons).toEqual({
    good: undefined,
    bare: at('bare/SKILL.md', 'no front matter'),
    empty: at('empty', 'no SKILL.md'),
    gbk: at('gbk/SKILL.md', 'UTF-8'),
    mute: at('mute/SKILL.md', 'no description'),
    copy: at('copy', 'has the name good too'),
    typo: at('typo/reach.skill.yaml', 'line 4: unknown key'),
    lost: at('lost/reach.skill.yaml', 'a.py, which is not in the skill'),
    schema: at('schema/reach.skill.yaml', 'cannot be used'),
    blank: at('blank/reach.skill.yaml', 'city'),
    roams: at('roams/reach.skill.yaml', 'host is fixed'),
  });
  expect(warned).toHaveLength(10);
  await reach.run({ input: 'Hi' });
  expect(offered(model)).toEqual(['read_artifact', 'skill__good']);
});

test('a skill brings those that it requires, and fails while their versions do not fit', async () => {
  const needing = (name, requires) => skill(name, { manifest: { version: '1.2.0', requires } });
  const { reach, root } = await skillProject(
    {
      ...needing('base', {}),
      ...needing('top', { base: '^1.1' }),
      ...needing('picky', { base: 2 }),
      ...needing('hen', { egg: '*' }),
      ...needing('egg', { hen: '*' }),
    },
    { tools: ['top'] },
  );
  const failed = async () => (await reach.skills.list()).filter(({ status }) => status === 'failed');
  expect((await failed()).map(({ name }) => name)).toEqual(['egg', 'hen', 'picky']);
  expect((await failed())[2].failure.message).toContain('requires base 2, and its version is 1.2.0');
  expect(await reach.tools.list({ agent: 'helper' })).toMatchObject([
    { name: 'skill__top' },
    { name: 'skill__base' },
    {},
  ]);
  rmSync(join(root, 'base'), { recursive: true });
  expect((await failed()).map(({ name }) => name)).toContain('top');
});

test('`reach skills` makes a skill that works, and says why one has failed', async (context) => {
  needsProgram(context, 'bwrap');
  const project = await cliProject();
  expect((await project.reach('skills', 'new', 'counter')).status).toBe(0);
  expect(await project.reach('skills', 'test')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('pass counter'),
  });
  project.write('skills/counter/count-words.js', 'export default () => ({ words: 4 });');
  expect((await project.reach('skills', 'list')).stdout).toMatch(
    /earlier version.*expected {"words":3}, got {"words":4}/s,
  );
  expect((await project.reach('skills', 'test', 'counter')).status).toBe(1);
});

test('with no skills and no servers, a task loads none of their code', async () => {
  const log = "import { register } from 'node:module'; register('./log.mjs', import.meta.url);";
  const project = await cliProject({
    script: ['Hello.'],
    env: { NODE_OPTIONS: '--import ./register.mjs' },
    files: {
      'register.mjs': log,
      'log.mjs': `import { appendFileSync } from 'node:fs';
        export function load(url, context, next) { appendFileSync('loaded.txt', url + '\\n'); return next(url, context); }`,
    },
  });
  expect((await project.reach('run', 'Hi')).status).toBe(0);
  const loaded = withJoined(project.read('loaded.txt')).match(/dist\/skills\/.*|modelcontextprotocol|cross-spawn/g);
  expect(loaded.sort()).toEqual(['dist/skills/bundle.js', 'dist/skills/config.js']);
});
