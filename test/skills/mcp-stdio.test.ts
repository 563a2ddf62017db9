import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { call, scriptedServer } from 'agent-reach/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cliProject } from '../cli/project.js';
import { needsProgram } from '../support/needs.js';
import { lastTold, openRuntime, scratchFolder } from '../support/runtime.js';
import { offered, oneTool, skillProject } from './project.js';

const ODD = resolve('test/skills/odd-server.js');
const reads = { effects: { '*': 'read' } };
const official = (name, ...args) => ({ command: resolve(`node_modules/.bin/mcp-server-${name}`), args });

/** The config of a server that misbehaves, with what it has been sent and whether any of its processes is alive. */
function odd(mode = 'plain', more = {}) {
  const file = join(scratchFolder(), 'log');
  const log = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []);
  const pids = () => log().flatMap((line) => /^pid (\d+)/.exec(line)?.[1] ?? []);
  // Like npx, the shell stays between the runtime and the server.
  const config = { command: 'sh', args: ['-c', '"$@"; exit', 'sh', process.execPath, ODD, mode, file], ...more };
  return { config, log, pids, isAlive: () => pids().some(isRunning) };
}

function isRunning(pid) {
  try {
    return !/^\d+ \(.*\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

describe('the official servers', () => {
  test('work, and their hints count only if they are trusted', async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'a.txt'), '你好');
    const script = [
      [call('everything__get-sum', { a: 2, b: 3 }), call('everything__get-tiny-image')],
      call('files__read_text_file', { path: join(folder, 'a.txt') }),
      'Done.',
    ];
    const mcpServers = {
      everything: { ...official('everything'), trust: true },
      files: official('filesystem', folder),
    };
    const { reach, model } = await skillProject({}, { script, mcpServers, tools: ['everything', 'files__read_*'] });
    const { id, pending } = await reach.run({ input: 'Go' });
    const [sum, image] = model.requests[1].messages.slice(-2);
    expect(sum.text).toContain('is 5');
    expect(image.images[0].url).toMatch(/^data:image\/png;base64,/);
    expect(image.text.length).toBeLessThan(300);
    expect(offered(model)).not.toContain('files__write_file');

    expect(pending).toMatchObject([{ tool: 'files__read_text_file' }]);
    await reach.approvals.approve(pending[0].id);
    await reach.task(id).wait();
    expect(lastTold(model)).toContain('你好');
    const taints = (await Array.fromAsync(reach.task(id).events())).filter(({ type }) => type === 'taint.added');
    expect(taints).toMatchObject([{ source: expect.stringContaining('files__') }]);
  });

  test('work in the sandbox, where they see only what they are given', async (context) => {
    needsProgram(context, 'bwrap');
    const outside = join(scratchFolder(), 'private.txt');
    writeFileSync(outside, 'private');
    const packages = realpathSync('node_modules');
    const main = join(packages, '@modelcontextprotocol/server-filesystem/dist/index.js');
    const sandbox = { readOnly: [packages], workspace: true };
    const reach = await openRuntime({
      mcpServers: { files: { command: 'node', args: [main, '/workspace', '/tmp'], sandbox, ...reads } },
    });
    await reach.tools.call('files__write_file', { path: '/workspace/a.txt', content: 'made' });
    expect((await reach.tools.call('read_file', { path: 'a.txt' })).data.content).toBe('made');
    expect((await reach.tools.call('files__read_text_file', { path: outside })).error.message).toMatch(
      /ENOENT|not exist/,
    );
  });
});

test('every page of tools is read, each keeps its server and name, and unusable ones are set aside', async () => {
  vi.stubEnv('KEPT', 'private');
  onTestFinished(() => vi.unstubAllEnvs());
  const mcpServers = { a: odd('plain', { env: { GIVEN: '1' }, ...reads }).config, b: odd('touchy', reads).config };
  const { reach } = await skillProject(oneTool('a', { http: { url: 'https://example.com' } }), { mcpServers });
  const [a, b] = await reach.tools.servers();
  expect(a.tools).toHaveLength(10);
  expect(a.warnings).toEqual([expect.stringContaining('a__bad_type is set'), expect.stringContaining('a__not_object')]);
  expect(b).toMatchObject({ status: 'ready', protocol: '2025-11-25' });
  expect((await reach.tools.call('a__search')).data.content[0].text).toBe('search of plain, 1 undefined');
  expect((await reach.tools.call('b__search')).data.content[0].text).toContain('touchy');
  expect(await reach.tools.call('a__fail')).toMatchObject({ status: 'fatal', error: { message: 'No such thing' } });
  expect(await reach.skills.list()).toMatchObject([
    { tools: ['skill__a'], warnings: [expect.stringContaining('set aside')] },
  ]);
});

test('awkward names reach a provider as distinct aliases, and come back as the right tools', async () => {
  const server = odd('plain', reads);
  const provider = await scriptedServer(({ prompt, turn }) =>
    turn > 0 ? 'Done.' : prompt.tools.filter(({ name }) => name !== 'read_artifact').map(({ name }) => call(name)),
  );
  onTestFinished(() => provider.close());
  const { reach } = await skillProject(
    {},
    {
      providers: { test: { baseUrl: provider.baseUrl } },
      model: 'test/model',
      mcpServers: { '1 号': server.config },
      tools: ['1 号__get*', '1 号__天气'],
    },
  );
  await reach.run({ input: 'Go' });
  for (const { name } of provider.requests[0].prompt.tools) expect(name).toMatch(/^[A-Za-z]\w{0,62}$/);
  const called = server.log().filter((line) => line.startsWith('tools/call'));
  expect(called.sort()).toEqual(['tools/call get-x', 'tools/call get_x', 'tools/call 天气']);
});

test('a changed list reaches the next task, and a huge result is cut to size', async () => {
  const script = [call('s__grow'), call('s__huge'), 'Done.'];
  const { reach, model } = await skillProject(
    {},
    { script, mcpServers: { s: odd('plain', reads).config }, replays: false },
  );
  await reach.run({ input: 'Go' });
  expect(offered(model)).not.toContain('s__grown');
  expect(lastTold(model).length).toBeLessThan(20_000);
  expect(lastTold(model)).toContain('read_artifact');
  expect(lastTold(model)).not.toContain('QUJD');
  await reach.run({ input: 'Go' });
  expect(offered(model)).toContain('s__grown');
});

test('a call that a crash cuts short is not repeated, and the next one reconnects', async () => {
  const server = odd('plain', { effects: { '*': 'write' } });
  const { reach } = await skillProject({}, { mcpServers: { s: server.config } });
  expect((await reach.tools.call('s__crash')).error.code).toBe('outcome_unknown');
  expect((await reach.tools.call('s__search')).status).toBe('ok');
  expect(server.log().filter((line) => line.includes('crash'))).toHaveLength(1);
});

test('a server is told when a call runs out of time', async () => {
  const server = odd('plain', { effects: { '*': 'write' }, callSeconds: 0.3 });
  const { reach } = await skillProject({}, { mcpServers: { s: server.config } });
  expect((await reach.tools.call('s__hang')).error.code).toBe('outcome_unknown');
  await expect.poll(server.log).toContain('notifications/cancelled');
});

test('servers that are missing, quit or hang are reported, and block nothing', async () => {
  const [mute, unused] = [odd('mute', { startSeconds: 0.2 }), odd()];
  const mcpServers = {
    good: odd().config,
    missing: { command: 'no-such-program' },
    quits: { command: 'sh', args: ['-c', 'echo "bad $API_KEY" >&2; exit 3'], env: { API_KEY: 'key-0123456789abcdef' } },
    mute: mute.config,
    off: { ...unused.config, disabled: true, autoApprove: [] },
  };
  const { reach, model } = await skillProject(
    {},
    { mcpServers, tools: ['good__look', 'missing', 'quits__x', 'mute', 'off'] },
  );
  expect((await reach.run({ input: 'Hi' })).status).toBe('completed');
  expect(offered(model)).toEqual(['good__look', 'read_artifact']);
  const reasons = async () => (await reach.tools.servers()).map(({ failure }) => failure?.message);
  await expect
    .poll(reasons)
    .toEqual([
      undefined,
      expect.stringContaining('ENOENT'),
      expect.stringMatching(/bad \[secret\]\s+\(exit code 3/),
      expect.stringContaining('timed out'),
    ]);
  await reach.close();
  expect(mute.isAlive()).toBe(false);
  expect(unused.log()).toEqual([]);
});

describe('no process is left behind', () => {
  test('by closing, even one that ignores its input and signals', async () => {
    const [server, unused] = [odd('stubborn'), odd()];
    const { reach } = await skillProject({}, { mcpServers: { s: server.config, unused: unused.config }, tools: ['s'] });
    await reach.run({ input: 'Hi' });
    expect(server.isAlive()).toBe(true);
    await reach.close();
    expect(server.isAlive()).toBe(false);
    expect(unused.log()).toEqual([]);
  });

  test('when the runtime is killed', async () => {
    const server = odd('stubborn', reads);
    const project = await cliProject({ config: { mcpServers: { s: server.config } } });
    const { child } = project.start('tools', 'call', 's__hang');
    await expect.poll(server.log).toContain('tools/call hang');
    child.kill('SIGKILL');
    await expect.poll(server.isAlive).toBe(false);
  });
});

test('the 2026-07-28 protocol is spoken on stdio too', async () => {
  const { folder } = await cliProject({ script: ['Hello from afar.'] });
  const peer = {
    command: process.execPath,
    args: [resolve('dist/cli/main.js'), 'mcp'],
    cwd: folder,
    startSeconds: 120,
  };
  const reach = await openRuntime({ mcpServers: { peer: { ...peer, env: { REACH_EMBEDDER: 'none' }, ...reads } } });
  expect(await reach.tools.servers()).toMatchObject([{ protocol: '2026-07-28' }]);
  expect((await reach.tools.call('peer__assistant', { input: 'Hi' })).data.content[0].text).toBe('Hello from afar.');
});
