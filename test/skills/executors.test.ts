import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { call } from 'agent-reach/testing';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { serve } from '../network/serve.js';
import { makePodman } from '../sandbox/sandboxes.js';
import { needsProgram } from '../support/needs.js';
import { lastTold } from '../support/runtime.js';
import { offered, oneTool, skillProject } from './project.js';

const taking = (...names) => ({ type: 'object', properties: Object.fromEntries(names.map((name) => [name, {}])) });
const allowAll = { rules: [{ effect: 'external', decision: 'allow' }] };
const effects = async (reach) =>
  Object.fromEntries((await reach.capabilities()).tools.map(({ name, effect }) => [name, effect]));

beforeEach((context) => void needsProgram(context, 'bwrap'));

describe('a tool can be', () => {
  test('a TypeScript module or script, a shell script or a built-in tool', async () => {
    const { reach } = await skillProject({
      ...oneTool(
        'ts',
        { module: './main.ts', export: 'twice' },
        {
          'main.ts': `import { TWO } from './two.ts';
          export const twice = ({ n }: { n: number }) => { console.log('noise'); return n * TWO; };`,
          'two.ts': 'export const TWO: number = 2;',
        },
      ),
      ...oneTool('typed', { script: 'go.ts' }, { 'go.ts': '\uFEFFconst n: number = 7;\r\nconsole.log(n);' }),
      ...oneTool('sh', { script: 'go.sh' }, { 'go.sh': 'echo "got $(cat)"' }),
      ...oneTool('note', {
        input: taking('text'),
        builtin: { tool: 'write_file', args: { path: 'note.txt', content: '> {{text}}' } },
      }),
    });
    expect((await reach.tools.call('ts__go', { n: 21 })).data).toBe(42);
    expect((await reach.tools.call('typed__go')).data).toBe(7);
    expect((await reach.tools.call('sh__go', { a: '好' })).data).toBe('got {"a":"好"}');
    await reach.tools.call('note__go', { text: '{{text}}' });
    expect((await reach.tools.call('read_file', { path: 'note.txt' })).data.content).toBe('> {{text}}');
    const lacking = await reach.tools.call('note__go', { text: '' }, { agent: 'helper' });
    expect(lacking).toMatchObject({ status: 'denied', error: { code: 'unknown_tool' } });
  });

  test('a container', async (context) => {
    const [, , busybox] = ['podman', 'runc', 'busybox'].map((name) => needsProgram(context, name));
    const podman = makePodman(busybox);
    onTestFinished(() => podman.remove());
    const container = { image: 'localhost/reach-test', command: ['sh', '-c', 'cat "$SKILL_DIR/a.txt" -'] };
    const { reach } = await skillProject(oneTool('boxed', { container }, { 'a.txt': 'got ' }), {
      sandbox: { container: podman.config },
    });
    expect((await reach.tools.call('boxed__go', { a: 1 })).data).toBe('got {"a":1}');
  });

  test('an endpoint, in whose request the arguments stay values', async () => {
    const { url, host, requests } = await serve((_, response) => response.end('{"echo":"key-123456"}'));
    const http = {
      url: `${url}/notes/{{id}}`,
      method: 'POST',
      query: { q: '{{text}}', page: '{{page}}' },
      headers: { authorization: 'Bearer {{secret:KEY}}' },
      body: { text: '{{text}}', tags: '{{tags}}' },
    };
    const { reach } = await skillProject(
      oneTool('api', { http, input: taking('id', 'text', 'tags', 'page'), secrets: ['KEY'] }),
      {
        network: { allow: [host] },
        secrets: { KEY: { value: 'key-123456', hosts: [host] } },
        policy: allowAll,
      },
    );
    const text = '"&x={{secret:KEY}}';
    expect((await reach.tools.call('api__go', { id: '../a?b', text, tags: [1] })).data).toEqual({
      echo: '[secret:KEY]',
    });
    expect(requests[0]).toMatchObject({
      url: `/notes/..%2Fa%3Fb?${new URLSearchParams({ q: text })}`,
      headers: { authorization: 'Bearer key-123456' },
      body: JSON.stringify({ text, tags: [1] }),
    });
    expect((await reach.tools.call('api__go', { id: '..' })).error.code).toBe('invalid_arguments');
  });

  test.each([
    ['application/x-www-form-urlencoded', 'q={{text}}&n=1', 'q=%22%26a%3D%3Cb%3E&n=1'],
    ['application/x-www-form-urlencoded', { q: '{{text}}', n: [1, 2] }, 'q=%22%26a%3D%3Cb%3E&n=1&n=2'],
    ['application/json', '{"q": "{{text}}"}', '{"q": "\\"&a=<b>"}'],
    ['text/xml', '<q>{{text}}</q>', '<q>&#34;&#38;a=&#60;b&#62;</q>'],
  ])('an endpoint that takes %s, with the body %j', async (type, body, sent) => {
    const { url, host, requests } = await serve((_, response) => response.end('{}'));
    const http = { url, method: 'POST', headers: { 'Content-Type': type }, body };
    const files = oneTool('api', { http, input: taking('text') });
    const { reach } = await skillProject(files, { network: { allow: [host] }, policy: allowAll });
    await reach.tools.call('api__go', { text: '"&a=<b>' });
    expect(requests[0]).toMatchObject({ headers: { 'content-type': type }, body: sent });
  });

  test('one whose result has ids too long for a number', async () => {
    const printed = '{"id":1234567890123456789,"note":"no 1234567890123456789","at":1.1234567890123457,"n":-3}';
    const { reach } = await skillProject(oneTool('ids', { script: 'go.sh' }, { 'go.sh': `echo '${printed}'` }));
    expect((await reach.tools.call('ids__go')).data).toEqual({ ...JSON.parse(printed), id: '1234567890123456789' });
  });

  test('stopped at its timeout', async () => {
    const { reach } = await skillProject(oneTool('slow', { script: 'go.sh', timeout: 0.2 }, { 'go.sh': 'sleep 60' }));
    expect((await reach.tools.call('slow__go')).error.code).toBe('sandbox_timeout');
  });
});

describe('unless the config trusts it, a skill', () => {
  const source = { 'go.js': 'export default (_, { secrets }) => [process.pid, secrets.KEY?.length];' };
  const files = {
    ...oneTool('pure', { module: 'go.js' }, source),
    ...oneTool('calls', { module: 'go.js', effect: 'read', hosts: ['example.com'] }, source),
    ...oneTool('writes', { module: 'go.js', effect: 'write', workspace: 'write' }, source),
    ...oneTool('posts', { effect: 'read', http: { url: 'https://example.com', method: 'POST' } }),
    ...oneTool('inside', { module: 'go.js', effect: 'read', sandbox: false }, source),
    ...oneTool('keyed', { module: 'go.js', secrets: ['KEY'] }, source),
  };
  const secrets = { KEY: 'key-123456' };

  test('cannot lower its effect, enter the process or take a secret', async () => {
    const { reach } = await skillProject(files, { secrets, trust: ['pure'] });
    expect(await effects(reach)).toMatchObject({
      pure__go: 'read',
      calls__go: 'external',
      writes__go: 'dangerous',
      posts__go: 'external',
    });
    expect((await reach.tools.call('pure__go')).data[0]).not.toBe(process.pid);
    expect((await reach.tools.call('inside__go')).error.code).toBe('skill_untrusted');
    expect((await reach.tools.call('keyed__go')).error.code).toBe('secret_denied');
    expect((await reach.skills.list())[0].warnings[0]).toContain('counts as external, not read');
  });

  test('and with trust it can', async () => {
    const { reach } = await skillProject(files, { secrets, trust: true });
    expect(await effects(reach)).toMatchObject({ calls__go: 'read', writes__go: 'write', posts__go: 'read' });
    expect((await reach.tools.call('inside__go')).data[0]).toBe(process.pid);
    expect((await reach.tools.call('keyed__go')).data[1]).toBe(10);
  });

  test('cannot write in a workspace that it said it only reads', async () => {
    const { reach, folder } = await skillProject(
      oneTool('reads', { script: 'go.sh', workspace: 'read' }, { 'go.sh': 'touch new' }),
    );
    expect((await reach.tools.call('reads__go')).error.message).toContain('Read-only');
    expect(existsSync(join(folder, 'workspace/new'))).toBe(false);
  });
});

describe('self-tests', () => {
  test('keep a failing skill from being offered, and touch nothing real until they are run live', async () => {
    const { url, host, requests } = await serve((_, response) => response.end('real'));
    const http = { url, method: 'POST' };
    const fetching = { 'go.js': `export default async () => (await fetch('${url}')).text();` };
    const { reach, model } = await skillProject(
      {
        ...oneTool('api', {
          http,
          tests: [
            { stub: { body: 'stub' }, expect: 'stub' },
            { live: true, expect: 'real' },
          ],
        }),
        ...oneTool('unstubbed', { http, tests: [{}] }),
        ...oneTool('sneaks', { module: 'go.js', hosts: [host], sandbox: false, tests: [{}] }, fetching),
      },
      { network: { allow: [host] }, trust: true },
    );
    expect((await reach.skills.list()).map(({ status }) => status)).toEqual(['ready', 'failed', 'failed']);
    await reach.run({ input: 'Hi' });
    expect(offered(model)).toEqual(['api__go', 'read_artifact', 'skill__api']);
    expect(requests).toEqual([]);

    const [{ results }] = await reach.skills.test('api');
    expect(results).toEqual([0, 1].map((at) => ({ tool: 'go', name: `case ${at + 1}`, live: at === 1 })));
    expect(requests).toHaveLength(1);
  });

  test('run once for the same content', async () => {
    const files = oneTool('dice', { script: 'go.sh', tests: [{ expect: 0 }] }, { 'go.sh': 'date +%s%N' });
    const { reach, open, write } = await skillProject(files);
    const [{ failure }] = await reach.skills.list();
    await reach.close();
    write(files);
    const again = await open();
    expect((await again.skills.list())[0].failure).toEqual(failure);
    expect((await again.skills.test())[0].failure).not.toEqual(failure);
  });
});

describe('an edit', () => {
  const version = (word, tool = {}) =>
    oneTool('echo', { script: 'go.sh', tests: [{ contains: 'version' }], ...tool }, { 'go.sh': `echo ${word}` });
  const callThenStop = ({ messages }) => (messages.at(-1).role === 'tool' ? 'Done.' : call('echo__go'));

  test('reaches the next task of an open thread, unless it is broken', async () => {
    const { reach, model, write, open } = await skillProject({}, { script: callThenStop, replays: false });
    const ask = async (runtime = reach) => {
      await runtime.run({ input: 'Go', thread: 't' });
      return lastTold(model);
    };
    expect(await ask()).toContain('unknown_tool');
    write(version('version one'));
    expect(await ask()).toContain('version one');
    write(version('version two'));
    expect(await ask()).toContain('version two');

    write(version('broken'));
    expect(await ask()).toContain('version two');
    expect(await reach.skills.list()).toMatchObject([{ status: 'ready', failure: { code: 'skill_test_failed' } }]);
    await reach.close();
    expect(await ask(await open())).toContain('version two');
  });

  test('does not reach a task under way, even one that another runtime resumes', async () => {
    const asking = { effect: 'external' };
    const { reach, model, write, open } = await skillProject(version('version one', asking), {
      script: callThenStop,
      replays: false,
    });
    const { id, pending } = await reach.run({ input: 'Go' });
    write(version('version two'));
    expect((await reach.tools.call('echo__go')).data).toBe('version two');
    await reach.close();

    const again = await open();
    await again.approvals.approve(pending[0].id);
    await again.task(id).wait();
    expect(lastTold(model)).toContain('version one');
  });
});
