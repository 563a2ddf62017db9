// Imports every Dify export or CrewAI crew under a folder, and runs on a scripted model, with no network, each that
// needs nothing but a model. Usage: node bench/imports.js dify|crewai FOLDER [REPLIES]
// REPLIES is a JSON file of { file: reply }, for workflows whose code expects the model to answer in some form.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createRuntime, loadConfig } from 'agent-reach';
import { writeProject } from '#internal/adapters/project.js';

const [kind, folder, repliesFile] = process.argv.slice(2);
const replies = repliesFile ? JSON.parse(readFileSync(repliesFile, 'utf8')) : {};
const { convertDify, convertCrew } = await import(`#internal/adapters/${kind}/index.js`);
const scratch = mkdtempSync(join(tmpdir(), 'reach-imports-'));
const OFFLINE_TOOLS = ['call_function', 'render_template', 'read_file', 'write_file'];

/** The simplest value that fits a schema. */
function sampleOf(schema) {
  const given = schema.default || (schema.const ?? schema.enum?.[0]);
  if (given !== undefined) return given;
  if (schema.anyOf) return sampleOf(schema.anyOf[0]);
  if (schema.type === 'array') return [sampleOf(schema.items ?? {})];
  if (schema.type === 'object') return fieldsOf(schema.properties ?? {});
  return { number: 2, integer: 2, boolean: true }[schema.type] ?? 'sample.txt';
}

function fieldsOf(schemas) {
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, sampleOf(schema)]));
}

function modelOf(reply) {
  const generate = async ({ outputSchema }) => {
    const text = reply ?? (outputSchema ? JSON.stringify(sampleOf(outputSchema)) : 'A reply.');
    return { model: 'scripted/model', text, calls: [], usage: { inputTokens: 1, outputTokens: 1 } };
  };
  return { id: 'scripted/model', generate };
}

async function run({ agent, workflow }, { config }, model) {
  mkdirSync(join(dirname(config), 'workspace'));
  writeFileSync(join(dirname(config), 'workspace', 'sample.txt'), 'A sample.');
  const reach = await createRuntime({ ...(await loadConfig(config)), model, network: { public: false } });
  const inputs = fieldsOf(workflow?.nodes.start?.inputs ?? {});
  const input = Object.keys(inputs).length > 0 ? JSON.stringify(inputs) : 'Hello';
  const { status, failure } = await reach.run({ agent, input, thread: 'bench' }).finally(() => reach.close());
  return [status, failure?.message];
}

async function outcomeOf(project, imported, model) {
  if (!imported.runnable) return ['not runnable', JSON.stringify(imported.unsupported)];
  const tools = Object.values(project.agents).flatMap((agent) => agent.tools ?? []);
  const outside = [
    ...imported.needs.filter((need) => need.kind !== 'model').map((need) => `${need.kind} ${need.name}`),
    ...tools.filter((name) => !OFFLINE_TOOLS.includes(name)),
  ];
  return outside.length > 0
    ? ['needs something outside', [...new Set(outside)].join(', ')]
    : run(project, imported, model);
}

const wanted = kind === 'dify' ? /\.ya?ml$/ : /(^|\/)(agents\.yaml|crew\.jsonc)$/;
const files = readdirSync(folder, { recursive: true }).filter((file) => wanted.test(file));
const tally = {};
for (const [at, file] of files.sort().entries()) {
  const path = join(folder, file);
  const project = await (kind === 'dify' ? convertDify(path) : convertCrew(dirname(path)));
  const imported = await writeProject(project, join(scratch, `${at}`));
  const [outcome, detail = ''] = await outcomeOf(project, imported, modelOf(replies[file]));
  tally[outcome] = (tally[outcome] ?? 0) + 1;
  console.log(`${outcome}: ${file} ${detail}`);
}
console.log(`${files.length} imported`, tally);
rmSync(scratch, { recursive: true });
