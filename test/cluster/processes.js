import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { loadConfig } from 'agent-reach';
import { call, scriptedServer } from 'agent-reach/testing';
import { findPostgres, query, startPostgres } from '../support/postgres.js';
import { assertStoreReplays, reopened } from '../support/replay-tasks.js';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const KEY = 'the-admin-key-of-this-cluster';

/** Resolves with what `look` gives, once that is truthy. */
export async function until(look, everyMs = 100) {
  for (;;) {
    const found = await look();
    if (found) return found;
    await sleep(everyMs);
  }
}

/** Counts the POSTs to each path. */
async function startOutsideWorld(delayMs) {
  const effects = new Map();
  const server = createServer(async (request, response) => {
    const input = request.url.slice(1);
    effects.set(input, (effects.get(input) ?? 0) + 1);
    await sleep(delayMs);
    response.end('done');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { effects, host: `127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/**
 * A PostgreSQL server, and the means to run `reach` processes on it. Each task asks a mock model, which has it POST
 * its input to a server that counts, and then asks the model again.
 */
export async function startCluster({ modelMs, effectMs }) {
  const postgres = await startPostgres(findPostgres(), { durable: true });
  const world = await startOutsideWorld(effectMs);
  const model = await scriptedServer(async ({ turn, messages }) => {
    await sleep(modelMs);
    const url = `http://${world.host}/${messages[0].text}`;
    return turn === 0 ? call('http_request', { url, method: 'POST' }) : 'word '.repeat(40);
  });
  const folder = mkdtempSync(join(tmpdir(), 'reach-cluster-'));
  const config = {
    database: postgres.urlOf(),
    providers: { mock: { baseUrl: model.baseUrl } },
    model: 'mock/model',
    agents: { clerk: { tools: ['http_request'] } },
    network: { public: false, allow: [world.host] },
    policy: { rules: [{ decision: 'allow', tool: 'http_request' }] },
    server: { log: 'error' },
  };
  writeFileSync(join(folder, 'reach.yaml'), JSON.stringify(config));

  const children = [];
  const run = (...args) => {
    const env = { REACH_API_KEY: KEY, REACH_EMBEDDER: 'none' };
    const child = spawn(process.execPath, [MAIN, ...args], { cwd: folder, env, stdio: ['ignore', 'pipe', 'inherit'] });
    children.push(Object.assign(child, { exited: once(child, 'exit') }));
    return child;
  };
  const firstLine = async (child) => {
    for await (const line of createInterface({ input: child.stdout })) return line;
    throw new Error('A node did not start.');
  };

  return {
    postgres,
    effects: world.effects,
    run,
    rows: async (sql, values) => (await query(postgres.urlOf(), sql, values)).rows,
    /** Throws unless every task in the database replays. */
    replay: () => assertStoreReplays([reopened(() => loadConfig(join(folder, 'reach.yaml')))]),
    async startWorker(slots) {
      const child = run('worker', '--slots', `${slots}`);
      await firstLine(child);
      return child;
    },
    async startServer() {
      const child = run('serve', '--no-worker', '--port', '0');
      const url = /http\S+/.exec(await firstLine(child))[0];
      const headers = { authorization: `Bearer ${KEY}`, 'content-type': 'application/json' };
      const submit = (input) => fetch(`${url}/v1/tasks`, { method: 'POST', headers, body: JSON.stringify({ input }) });
      return Object.assign(child, { submit });
    },
    async stop() {
      for (const child of children) child.kill('SIGKILL');
      await Promise.all(children.map(({ exited }) => exited));
      await Promise.all([postgres.stop(), model.close(), world.close()]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
