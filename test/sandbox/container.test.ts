import { afterAll, afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { findProgram, needsProgram } from '../support/needs.js';
import { testConfinement } from './confinement.js';
import { makePodman, makeSandboxes } from './sandboxes.js';

let podman: ReturnType<typeof makePodman>;

beforeEach((context) => {
  for (const name of ['podman', 'runc', 'busybox']) needsProgram(context, name);
  podman ??= makePodman(findProgram('busybox'));
});
afterEach(() => expect(podman?.containers() ?? '').toBe(''));
afterAll(() => podman?.remove());

const setUp = (options) => makeSandboxes({ tier: 'container', config: { container: podman.config }, ...options });

testConfinement(setUp);

test('a program with its own image takes this tier, and a missing image is named', async () => {
  const { sh } = setUp({ tier: undefined });
  expect((await sh('ls /bin/busybox; ls /usr', { image: 'localhost/reach-test' })).stdout).toBe('/bin/busybox\n');
  const refusal = { code: 'sandbox_unavailable', hint: 'Run: podman pull localhost/absent' };
  await expect(sh('true', { image: 'localhost/absent' })).rejects.toMatchObject(refusal);
});

test('it stands in where bubblewrap does not work', async () => {
  const { sandboxes, sh, put, at } = setUp({ tier: undefined });
  put('bin/bwrap', '#!/bin/sh\necho no namespaces >&2; exit 1', { mode: 0o755 });
  vi.stubEnv('PATH', `${at('bin')}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  expect((await sh('ls /bin/busybox; ls /usr')).stdout).toBe('/bin/busybox\n');
  await expect(sandboxes.check('process')).rejects.toThrow('no namespaces');
  expect(await sandboxes.check('container')).toBe('podman');
});

test('a run that is stopped before its container exists leaves none', async () => {
  const exit = await setUp().sh('sleep 60', { limits: { seconds: 0.001 } });
  expect(exit.stopped.code).toBe('sandbox_timeout');
});

test('it cannot start too many processes', async () => {
  const exit = await setUp().sh('for i in $(seq 50); do sleep 60 & done', { limits: { processes: 4 } });
  expect(exit.stderr).toMatch(/can't fork/);
});
