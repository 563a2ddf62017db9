// What skills add to the time from a new process to the end of its first task. Each skill has a tool and a test.
// Usage: node bench/skills.js [count]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime } from 'agent-reach';
import { scriptedModel } from 'agent-reach/testing';

const ROUNDS = 9;
const open = (folder) =>
  createRuntime({
    data: join(folder, '.reach'),
    skills: [join(folder, 'skills')],
    model: scriptedModel(['Done.']),
    agents: { holder: { tools: ['*'] } },
  });

if (process.argv[2] === '--start') {
  const reach = await open(process.argv[3]);
  await reach.run({ input: 'Hello' });
  const { user, system } = process.cpuUsage();
  const started = { ms: performance.now(), cpuMs: (user + system) / 1000 };
  const skills = await reach.skills.list();
  console.log(JSON.stringify({ ...started, ready: skills.filter(({ status }) => status === 'ready').length }));
  await reach.close();
} else {
  const count = Number(process.argv[2] ?? 200);
  const [bare, full] = [0, 1].map(() => mkdtempSync(join(tmpdir(), 'reach-bench-')));
  const maker = await open(full);
  for (let each = 0; each < count; each++) await maker.skills.create(`skill-${each}`);
  await maker.close();

  const start = (folder) => JSON.parse(execFileSync(process.execPath, [process.argv[1], '--start', folder]));
  const cold = performance.now();
  console.log(`cold: ${start(full).ready} skills tested in ${((performance.now() - cold) / 1000).toFixed(1)} s`);
  const rounds = Array.from({ length: ROUNDS }, () => [start(bare), start(full)]);
  for (const key of ['ms', 'cpuMs']) {
    const median = (side) => rounds.map((round) => round[side][key]).sort((a, b) => a - b)[ROUNDS >> 1];
    console.log(
      `warm ${key}: ${median(0).toFixed(0)} with none, and ${(median(1) - median(0)).toFixed(0)} more with them`,
    );
  }
  for (const folder of [bare, full]) rmSync(folder, { recursive: true });
}
