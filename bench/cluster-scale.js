// Throughput of one and of four workers with fixed slots and a slow model, and what a task costs each part.
// Usage: node bench/cluster-scale.js [SLOTS] [MODEL_MS]. It needs Linux, and `postgres` with pgvector on PATH.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startCluster, until } from '../test/cluster/processes.js';

const [slots = 20, modelMs = 1000] = process.argv.slice(2).map(Number);
const TASKS_PER_SLOT = 8;
/** PostgreSQL's processes report their counts this long after they go idle. */
const STATISTICS_MS = 11_000;

const WRITES = `SELECT pg_current_wal_lsn() - '0/0' AS wal, pg_current_xact_id()::text AS commits,
  (SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables) AS rows, pg_database_size('postgres') AS size`;
const SPAN = `SELECT max(at) - min(at) AS ms, count(*) FILTER (WHERE payload LIKE '{"status":"completed"%') AS completed
  FROM events WHERE at >= $1 AND type IN ('task.submitted', 'task.finished')`;

/** The CPU of a process and all its children, living and dead, in milliseconds. */
function cpuOf(pid) {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  return sum(ticks) * 10 + sum(children.map(cpuOf));
}

function sum(values) {
  return values.reduce((total, value) => total + Number(value), 0);
}

async function measure(workerCount) {
  const cluster = await startCluster({ modelMs, effectMs: 0 });
  try {
    const server = await cluster.startServer();
    const workers = await Promise.all(Array.from({ length: workerCount }, () => cluster.startWorker(slots)));
    const cpu = () => [sum(workers.map(({ pid }) => cpuOf(pid))), cpuOf(server.pid), cpuOf(cluster.postgres.pid())];
    let sent = 0;
    async function run(tasks) {
      const goal = sent + tasks;
      const sender = async () => {
        while (sent < goal) await (await server.submit(`order-${++sent}`)).text();
      };
      await Promise.all(Array.from({ length: 16 }, sender));
      await until(() => cluster.effects.size === goal);
      await until(
        async () => (await cluster.rows("SELECT 1 FROM tasks WHERE status <> 'completed'")).length === 0,
        500,
      );
    }

    await run(workerCount * slots);
    await sleep(STATISTICS_MS);
    const tasks = workerCount * slots * TASKS_PER_SLOT;
    const [[before], cpuBefore, startedAt] = [await cluster.rows(WRITES), cpu(), Date.now()];
    await run(tasks);
    const [worker, front, database] = cpu().map((ms, part) => (ms - cpuBefore[part]) / tasks);
    await sleep(STATISTICS_MS);
    const [[after], [span]] = [await cluster.rows(WRITES), await cluster.rows(SPAN, [startedAt])];
    const each = (name) => (after[name] - before[name]) / tasks;
    return {
      'tasks/s': (span.completed * 1000) / span.ms,
      'worker CPU ms': worker,
      'server CPU ms': front,
      'PostgreSQL CPU ms': database,
      commits: each('commits'),
      'row writes': each('rows'),
      'WAL kB': each('wal') / 1000,
      'stored kB': each('size') / 1000,
    };
  } finally {
    await cluster.stop();
  }
}

const [one, four] = [await measure(1), await measure(4)];
const rounded = (row) =>
  Object.fromEntries(Object.entries(row).map(([name, value]) => [name, Number(value.toFixed(1))]));
console.table({ '1 worker': rounded(one), '4 workers': rounded(four) });
console.log(`Four workers give ${(four['tasks/s'] / one['tasks/s']).toFixed(2)} times the throughput of one.`);
