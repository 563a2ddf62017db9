// The project folder that every way is given: one config, and a store of a known size.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRuntime, loadConfig } from 'agent-reach';
import { inputOf, STORED, TASKS, textOf, USUAL } from './jobs.js';

/** Makes a project whose store is `size` times the usual. `id` is that of a task which is as many times as long. */
export async function createProject(folder, size, setting) {
  mkdirSync(join(folder, 'workspace'), { recursive: true });
  for (const chars of [USUAL.result, TASKS.result.shape.result]) {
    for (let step = 0; step < TASKS.steps.shape.steps; step++) {
      writeFileSync(join(folder, 'workspace', `${chars}-${step}.txt`), textOf(chars, step));
    }
  }
  const config = writeConfig(folder, setting);
  return { config, size, id: await seed(config, size) };
}

/** A copy of a project on SQLite, so that no way sees what another has added. */
export function copyProject(project, folder, setting) {
  cpSync(join(project.config, '..'), folder, { recursive: true });
  return { ...project, config: writeConfig(folder, setting) };
}

function writeConfig(folder, { modelUrl, api, database }) {
  const config = {
    database,
    embedder: 'none',
    providers: { mock: { baseUrl: modelUrl, api, apiKey: 'none', contextWindow: 1_000_000 } },
    model: 'mock/scripted',
    network: { public: false },
    policy: { rules: [{ decision: 'ask', tool: 'list_files' }] },
    server: { port: 0, mcp: { tools: ['read_file'] } },
    agents: { helper: { tools: ['read_file', 'list_files'], limits: { steps: 100, tokens: 100_000_000 } } },
  };
  writeFileSync(join(folder, 'reach.yaml'), JSON.stringify(config));
  return join(folder, 'reach.yaml');
}

async function seed(config, size) {
  const times = (count, work) => Promise.all(Array.from({ length: count * size }, (_, at) => work(at)));
  const documents = join(config, '..', 'documents');
  mkdirSync(documents);
  await times(STORED.documents, (at) => writeFileSync(join(documents, `${at}.txt`), `${at} ${textOf(10_000, at)}`));

  const reach = await createRuntime(await loadConfig(config));
  await reach.knowledge.add({ collection: 'default', sources: [documents] });
  await times(STORED.memories, (at) => reach.memory.add({ user: 'local', text: `${at} ${textOf(200, at)}` }));
  await times(STORED.tasks, () => reach.run({ input: inputOf(USUAL) }));
  await times(STORED.approvals, () => reach.run({ input: inputOf({ ...USUAL, tool: 'list_files' }) }));
  const { id } = await reach.run({ input: inputOf({ ...USUAL, steps: USUAL.steps * size }) });
  await reach.close();
  return id;
}
