import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { startCluster, until } from './processes.js';

const SLOTS = 20;
const OUTAGE_MS = 2000;

const HELD = "SELECT id FROM tasks WHERE status = 'running' AND holder = $1";
const RESTARTS = `SELECT min(at) AS at FROM events WHERE task = ANY($1) AND type = 'task.started' AND at > $2 GROUP BY task`;
const UNSETTLED = "SELECT 1 FROM tasks WHERE status IN ('queued', 'running') LIMIT 1";
const ENDINGS = `SELECT id, status, EXISTS (SELECT 1 FROM inbox JOIN events USING (task, seq)
  WHERE task = tasks.id AND payload LIKE '%"outcomeUnknown":true%') AS unknown FROM tasks`;

/**
 * Sends tasks to two servers and three workers, one each `everyMs`, while `rounds` times over a worker is killed,
 * another is frozen until its tasks have moved, and PostgreSQL crashes. Says what became of the tasks.
 */
export async function chaos({ tasks, everyMs, rounds }) {
  const cluster = await startCluster({ modelMs: 400, effectMs: 400 });
  try {
    const servers = await Promise.all([cluster.startServer(), cluster.startServer()]);
    const workers = [];
    while (workers.length < 3) workers.push(await startNamedWorker(cluster, workers));

    const [{ accepted, refused }, takeovers] = await Promise.all([
      load(servers, tasks, everyMs),
      disturb(cluster, workers, rounds),
    ]);
    await until(async () => (await cluster.rows(UNSETTLED)).length === 0, 250);
    const endings = new Map((await cluster.rows(ENDINGS)).map((row) => [row.id, row]));
    const count = (test) => [...accepted].filter(([id, input]) => test(endings.get(id) ?? {}, input)).length;
    const audit = await json(cluster.run('audit', 'verify', '--json').stdout);
    await cluster.replay();
    return {
      accepted: accepted.size,
      refused,
      completed: count(({ status }, input) => status === 'completed' && cluster.effects.get(input) === 1),
      outcomeUnknown: count(({ status, unknown }) => status === 'waiting' && unknown),
      repeatedEffects: [...cluster.effects.values()].filter((times) => times > 1).length,
      unrecordedEffects: cluster.effects.size - count((_, input) => cluster.effects.has(input)),
      audit: { ok: audit.ok, faults: audit.faults, tasks: audit.tasks, events: audit.events },
      takeovers,
    };
  } finally {
    await cluster.stop();
  }
}

async function startNamedWorker(cluster, others) {
  const child = await cluster.startWorker(SLOTS);
  const names = others.map(({ name }) => name);
  const select = 'SELECT name FROM nodes WHERE slots > 0 AND name <> ALL($1)';
  return Object.assign(child, await until(async () => (await cluster.rows(select, [names]))[0]));
}

/** A task that is refused is sent again under another input, so that one which ran all the same would show. */
async function load(servers, tasks, everyMs) {
  const accepted = new Map();
  const refused = {};
  let sent = 0;
  async function send() {
    const input = `order-${++sent}`;
    const response = await servers[sent % servers.length].submit(input);
    const { id } = await response.json();
    if (response.status === 202) return accepted.set(id, input);
    refused[response.status] = (refused[response.status] ?? 0) + 1;
    await sleep(500);
    return send();
  }
  const sending = [];
  while (sending.length < tasks) {
    sending.push(send());
    await sleep(everyMs);
  }
  await Promise.all(sending);
  return { accepted, refused };
}

async function disturb(cluster, workers, rounds) {
  const takeovers = [];
  for (let round = 0; round < rounds; round++) {
    const [killed, frozen] = workers.filter((worker) => worker.signalCode === null);
    takeovers.push(...(await Promise.all([strike(cluster, killed, 'SIGKILL'), strike(cluster, frozen, 'SIGSTOP')])));
    frozen.kill('SIGCONT');
    await cluster.postgres.crash();
    await sleep(OUTAGE_MS);
    await cluster.postgres.start();
    if (round + 1 < rounds) workers.push(await startNamedWorker(cluster, workers));
  }
  return takeovers;
}

/** Signals a worker once it has tasks, and gives the time until the last of them is running on another. */
async function strike(cluster, worker, signal) {
  const heldBy = async () => (await cluster.rows(HELD, [worker.name])).map(({ id }) => id);
  await until(async () => (await heldBy()).length > 0, 20);
  worker.kill(signal);
  const at = Date.now();
  // A commit that was on its way may still land.
  await sleep(1000);
  const ids = await heldBy();
  const restarts = await until(async () => {
    const [rows, held] = [await cluster.rows(RESTARTS, [ids, at]), await heldBy()];
    return held.length === 0 && rows.length === ids.length && rows;
  }, 250);
  return { signal, tasks: ids.length, seconds: Math.max(0, ...restarts.map((row) => row.at - at)) / 1000 };
}
