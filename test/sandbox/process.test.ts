import { execFile, execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, utimesSync } from 'node:fs';
import { homedir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { needsProgram } from '../support/needs.js';
import { testConfinement } from './confinement.js';
import { makeProject } from './project.js';
import { makeSandboxes, startServer } from './sandboxes.js';

beforeEach((context) => void needsProgram(context, 'bwrap'));

testConfinement(makeSandboxes);

function processesNaming(word) {
  const commandOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  return readdirSync('/proc').filter((pid) => commandOf(pid).includes(word));
}

test("home, the host's settings and other workspaces are not there", async () => {
  const { sandboxes, caller, client } = makeSandboxes({
    content: { '.reach/workspaces/bob/a': '', 'workspace/b': '' },
  });
  const script = `ls -A ${homedir()} /etc/passwd; ls -A . ; find / -maxdepth 4 -name bob -not -path '/usr/*'`;
  const exit = await sandboxes.run({ command: 'sh', args: ['-c', script] }, { ...client, ...caller('ann') });
  expect(exit.stdout).toBe('');
});

test('a cancel kills the whole tree, and secrets are on no command line meanwhile', async () => {
  const { sh, abort, at } = makeSandboxes();
  const [mark, secret] = [randomUUID(), randomUUID()];
  const running = sh(`setsid sh -c 'touch started; sleep 60; : ${mark}' & wait`, { env: { TOKEN: secret } });
  await expect.poll(() => existsSync(at('workspace/started'))).toBe(true);
  expect(processesNaming(mark)).not.toEqual([]);
  expect(processesNaming(secret)).toEqual([]);
  abort.abort(new Error('cancelled'));
  await expect(running).rejects.toThrow('cancelled');
  expect(processesNaming(mark)).toEqual([]);
});

test('what a program leaves running in the background ends with it', async () => {
  const mark = randomUUID();
  expect((await makeSandboxes().sh(`sh -c 'sleep 60; : ${mark}' &`)).exitCode).toBe(0);
  await expect.poll(() => processesNaming(mark)).toEqual([]);
});

test('too many processes are stopped', async () => {
  const exit = await makeSandboxes().sh('for i in $(seq 12); do sleep 60 & done; wait', { limits: { processes: 8 } });
  expect(exit.stopped.code).toBe('sandbox_processes');
});

test("a tunnel goes through the runtime's own proxy where it has one", async () => {
  const upstream = await startServer();
  upstream.server.on('connect', (request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.once('data', () => socket.end(`HTTP/1.1 200 OK\r\nconnection: close\r\n\r\nto ${request.url}`));
  });
  vi.stubEnv('http_proxy', `http://${upstream.host}`);
  vi.stubEnv('no_proxy', 'none.invalid');
  onTestFinished(() => vi.unstubAllEnvs());
  const { node } = makeSandboxes({ network: { allow: ['api.invalid'] } });
  const exit = await node(`fetch('http://api.invalid').then((r) => r.text()).then(console.log)`, {
    hosts: ['api.invalid'],
  });
  expect(exit.stdout).toBe('to api.invalid:80\n');
});

test('all of it holds for a runtime that is not root', async () => {
  const server = await startServer();
  const { folders, at } = makeProject({ '.reach/reach.db': 'SECRET' });
  execFileSync('chmod', ['-R', 'a+rwX', at('..')]);
  const runs = [
    ['id -u > mine; cat mine'],
    [`echo x > ${at('new')}; echo x > ../new; cat ${at('.reach/reach.db')}`],
    [`echo x > /dev/tcp/${server.host.replace(':', '/')}`],
    ['while :; do :; done', { seconds: 0.3 }],
    ['printf -v kept %50000000s; sleep 60; echo $kept', { memoryMb: 32 }],
    ['yes', { outputMb: 0.01 }],
    ['for i in {1..12}; do sleep 60 & done; wait', { processes: 8 }],
  ];
  const script = fileURLToPath(new URL('unprivileged.js', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [script, JSON.stringify({ folders, runs })]);
  const [inside, outside, network, ...hogs] = JSON.parse(stdout);
  expect(Number(inside.stdout)).toBeGreaterThan(0);
  expect(outside.stderr).toMatch(/No such file.*Read-only.*No such file/s);
  expect(network.stderr).toMatch(/refused/);
  expect(server.connections).toBe(0);
  const codes = ['sandbox_timeout', 'sandbox_memory', 'sandbox_output', 'sandbox_processes'];
  expect(hogs.map(({ stopped }) => stopped.code)).toEqual(codes);
});

test('git reads a repository in the workspace', async (context) => {
  needsProgram(context, 'git');
  const { sh, at } = makeSandboxes({ content: { 'workspace/a.txt': 'a' } });
  execFileSync('git', ['init', '-q', at('workspace')]);
  expect(await sh('git status --short')).toMatchObject({ stdout: '?? a.txt\n' });
});

test('git finds a branch that is named like a key file', async (context) => {
  needsProgram(context, 'git');
  const { sh, at } = makeSandboxes({ content: { 'workspace/a.txt': 'a' } });
  const git = (line) => execFileSync('git', line.split(' '), { cwd: at('workspace') });
  git('init -q -b config');
  git('-c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first');
  git('branch secrets/rotate');
  git('branch fix/credentials');
  expect(await sh('git branch')).toMatchObject({
    stdout: '* config\n  fix/credentials\n  secrets/rotate\n',
    stderr: '',
  });
});

test('no program starts while a key lies in a folder whose name is not UTF-8', async () => {
  const { sh } = makeSandboxes({ content: { 'workspace/a/b/.env': 'SECRET' } });
  expect(await sh(`mv a "$(printf '\\327\\312')"`)).toMatchObject({ exitCode: 0 });
  await expect(sh('cat */b/.env')).rejects.toMatchObject({ code: 'path_private' });
});

test('a key is covered when it appears in a folder that an earlier run has searched', async () => {
  const content = { 'workspace/a/b/notes': '', 'workspace/c/plain': 'SECRET', 'workspace/d/.env': 'SECRET' };
  const { sh, at, put } = makeSandboxes({ content });
  // Only folders that have been still for two seconds are remembered.
  await expect.poll(() => Date.now() - statSync(at('workspace/d')).ctimeMs, { timeout: 10_000 }).toBeGreaterThan(2100);
  await sh('true');
  const { atimeMs, mtimeMs } = statSync(at('workspace/a/b'));
  put('workspace/a/b/.env', 'SECRET');
  utimesSync(at('workspace/a/b'), atimeMs / 1000, mtimeMs / 1000);
  renameSync(at('workspace/c/plain'), at('workspace/c/id_rsa'));
  expect((await sh('cat a/b/.env c/id_rsa d/.env; echo ran')).stdout).toBe('ran\n');
});

test('a folder whose name is not UTF-8 gets no twin', async () => {
  const { sh, at } = makeSandboxes({ content: { 'workspace/a': '' } });
  mkdirSync(Buffer.concat([Buffer.from(at('workspace/')), Buffer.from('d7cac1cf', 'hex')]));
  await sh('true');
  expect(readdirSync(at('workspace'))).toHaveLength(2);
});

test('configured software comes first on the PATH', async () => {
  const { sh, at } = makeSandboxes({ content: { 'venv/bin/greet': '#!/bin/sh\necho hello' } });
  execFileSync('chmod', ['+x', at('venv/bin/greet')]);
  expect((await sh('greet')).exitCode).toBe(127);
  expect((await makeSandboxes({ config: { software: [at('venv')] } }).sh('greet')).stdout).toBe('hello\n');
});

test('words that no program can take are refused', async () => {
  const { sh } = makeSandboxes();
  await expect(sh('true', { env: { A: 'x\0--share-net' } })).rejects.toMatchObject({ code: 'bad_command' });
  await expect(sh('x'.repeat(200_000))).rejects.toMatchObject({ code: 'bad_command' });
});

test('with no sandbox installed nothing runs, and the error says what to install', async () => {
  const { sh, at, root } = makeSandboxes();
  vi.stubEnv('PATH', root);
  onTestFinished(() => vi.unstubAllEnvs());
  const hint = expect.stringMatching(/install bubblewrap.*podman/);
  await expect(sh('echo x > ran')).rejects.toMatchObject({ code: 'sandbox_unavailable', hint });
  expect(existsSync(at('workspace/ran'))).toBe(false);

  vi.unstubAllEnvs();
  expect((await sh('true')).exitCode).toBe(0);
});
