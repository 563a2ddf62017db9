// Two servers and three workers as real processes, under load, while workers are killed and frozen and PostgreSQL crashes.
// Usage: node bench/cluster-chaos.js [TASKS]. It needs `postgres` with pgvector on PATH.
import { chaos } from '../test/cluster/chaos.js';

const tasks = Number(process.argv[2] ?? 1000);
const { takeovers, ...report } = await chaos({ tasks, everyMs: 60, rounds: Math.ceil(tasks / 400) });
console.log(report);
console.table(takeovers);

const sound = report.completed + report.outcomeUnknown === tasks && report.audit.ok;
process.exitCode = sound && report.repeatedEffects + report.unrecordedEffects === 0 ? 0 : 1;
