import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { modelFile, modelFolder } from '#internal/models/local/hub.js';
import { weightsFile } from '#internal/models/local/weights.js';
import { scratchFolder } from '../support/runtime.js';

const REPO = 'maker/model';
const weights = randomBytes(300_000);

afterEach(() => vi.unstubAllEnvs());

/** A hub on loopback with one repository. `send` may be replaced to make a download go wrong. */
async function mirror(files = { 'model.gguf': weights }) {
  const listing = Object.entries(files).map(([path, bytes]) => {
    const oid = createHash('sha256').update(bytes).digest('hex');
    return { type: 'file', path, size: bytes.length, oid, lfs: { oid } };
  });
  const hub = { requests: [], takesRanges: true, send: (response, bytes) => response.end(bytes) };
  const server = createServer(({ url, headers }, response) => {
    hub.requests.push({ url, range: headers.range });
    if (url.startsWith(`/api/models/${REPO}/tree/main`)) return response.end(JSON.stringify(listing));
    const bytes = url.startsWith(`/${REPO}/resolve/main/`) && files[basename(url)];
    if (!bytes) return response.writeHead(403).end();
    const from = hub.takesRanges ? Number(/\d+/.exec(headers.range) ?? 0) : 0;
    return hub.send(response.writeHead(from > 0 ? 206 : 200), bytes.subarray(from));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${server.address().port}/`);
  vi.stubEnv('HF_TOKEN', '');
  vi.stubEnv('no_proxy', '127.0.0.1');
  vi.stubEnv('REACH_CACHE', scratchFolder());
  return hub;
}

/** Starts a download and aborts it part of the way through. Gives how much of it is on disk. */
async function interruptDownload(hub) {
  const { send } = hub;
  const stop = new AbortController();
  hub.send = (response, bytes) => response.write(bytes.subarray(0, 100_000));
  const download = modelFile(REPO, 'model.gguf', { signal: stop.signal, onProgress: () => stop.abort('stopped') });
  await expect(download).rejects.toBe('stopped');
  hub.send = send;
  const [part] = readdirSync(modelFolder(REPO));
  return statSync(join(modelFolder(REPO), part)).size;
}

test('a model is downloaded from the mirror once, with progress, and then needs no network', async () => {
  const hub = await mirror();
  const onProgress = vi.fn();

  const path = await weightsFile(REPO, { onProgress });

  expect(readFileSync(path).equals(weights)).toBe(true);
  expect(onProgress.mock.lastCall[0].bytes).toEqual({ done: weights.length, total: weights.length });
  hub.requests.length = 0;
  expect(await weightsFile(REPO)).toBe(path);
  expect(hub.requests).toEqual([]);
});

test.for([true, false])('an interrupted download ends up whole (the hub takes ranges: %s)', async (takesRanges) => {
  const hub = Object.assign(await mirror(), { takesRanges });
  const kept = await interruptDownload(hub);

  const path = await modelFile(REPO, 'model.gguf');

  expect(hub.requests.at(-1).range).toBe(`bytes=${kept}-`);
  expect(readFileSync(path).equals(weights)).toBe(true);
});

test('downloads of one file at the same time all get it whole', async () => {
  await mirror();

  const paths = await Promise.all([1, 2, 3].map(() => modelFile(REPO, 'model.gguf')));

  expect(paths.map((path) => readFileSync(path).equals(weights))).toEqual([true, true, true]);
  expect(readdirSync(modelFolder(REPO))).toEqual(['model.gguf']);
});

test('a damaged download is refused and not kept', async () => {
  const hub = await mirror();
  hub.send = (response, bytes) => response.end(Buffer.alloc(bytes.length));

  await expect(weightsFile(REPO)).rejects.toThrow('checksum');
  expect(readdirSync(modelFolder(REPO))).toEqual([]);
});

test('of several files it takes Q4_K_M, or the one that the name asks for', async () => {
  const names = ['mmproj-Q4_K_M.gguf', 'm-Q4_K_M-00001-of-00002.gguf', 'm-Q8_0.gguf', 'm-Q4_K_M.gguf'];
  await mirror(Object.fromEntries(names.map((name) => [name, Buffer.from(name)])));

  expect(basename(await weightsFile(REPO))).toBe('m-Q4_K_M.gguf');
  expect(basename(await weightsFile(`${REPO}:q8_0`))).toBe('m-Q8_0.gguf');
  const { hint } = await weightsFile(`${REPO}:Q2`).catch((error) => error);
  expect(hint).toContain('m-Q8_0.gguf, m-Q4_K_M.gguf');
});

test('a model that cannot be converted is refused before its weights are fetched', async () => {
  const hub = await mirror({ 'config.json': Buffer.from('{"model_type":"other"}'), 'model.safetensors': weights });

  await expect(weightsFile(REPO)).rejects.toMatchObject({ code: 'local_model_unsupported' });
  expect(hub.requests.filter(({ url }) => url.endsWith('.safetensors'))).toEqual([]);
});

test('a refused repository, a name that is a path and an unwritable cache each name their fix', async () => {
  await mirror();
  const failure = (name) => weightsFile(name).catch(({ code, hint }) => `${code}: ${hint}`);

  expect(await failure('maker/other')).toMatch(/^local_model_unavailable: .*HF_ENDPOINT/);
  expect(await failure('../..')).toMatch(/^local_model_unsupported: Name a Hugging Face repository/);
  writeFileSync(join(process.env.REACH_CACHE, 'models'), 'a file');
  expect(await failure(REPO)).toMatch(/^local_download_failed: .*REACH_CACHE/);
});
