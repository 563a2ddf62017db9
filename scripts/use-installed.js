// Uses the installed package as its users would. check-install.js copies this into a project and runs it there.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createRuntime } from 'agent-reach';
import { call, scriptedServer } from 'agent-reach/testing';

process.env.REACH_CACHE = resolve('cache');

/** Runs a task through the CLI, and gives it with what was written to stderr. */
function runCommand(...args) {
  return new Promise((done) => {
    execFile('node_modules/.bin/reach', ['run', '--json', ...args], (_, stdout, stderr) => done({ stdout, stderr }));
  }).then(({ stdout, stderr }) => ({ ...JSON.parse(stdout || assert.fail(stderr)), stderr }));
}

async function readAFile() {
  const input = 'When is the meeting?';
  mkdirSync('workspace');
  writeFileSync('workspace/notes.txt', 'The meeting is on Thursday.');
  const script = [call('read_file', { path: 'notes.txt' }), ({ messages }) => messages.at(-1).text];
  const server = await scriptedServer(script);
  const config = { providers: { scripted: { baseUrl: server.baseUrl } }, model: 'scripted/model' };

  const reach = await createRuntime(config);
  assert.match((await reach.run({ input })).output, /Thursday/);
  await reach.close();

  writeFileSync('reach.yaml', JSON.stringify(config));
  assert.match((await runCommand(input)).output, /Thursday/);
  await server.close();
}

/** Most modules load on first use, so a library that is neither installed nor copied would show only then. */
async function loadEveryModule() {
  const dist = new URL('.', import.meta.resolve('agent-reach'));
  const notImported = /^console|langchain|worker\.js$|main\.js$|proxy.relay/;
  for (const name of readdirSync(dist, { recursive: true })) {
    // pdf.js loads only in the thread that is set up for it.
    if (name.endsWith('.js') && !notImported.test(name) && !name.includes('pdfjs')) await import(new URL(name, dist));
  }
}

async function readAChinesePdf() {
  renameSync('chinese.pdf', 'workspace/chinese.pdf');
  const reach = await createRuntime();
  const { data, error } = await reach.tools.call('read_file', { path: 'chinese.pdf' });
  assert.match(data?.content ?? error.message, /中文论文/);
  await reach.close();
}

async function askALocalModel() {
  const input = 'What is the capital of France?';
  const config = {
    model: 'local/HuggingFaceTB/SmolLM2-135M-Instruct',
    agents: { helper: { instructions: 'Answer briefly.' } },
  };

  const reach = await createRuntime(config);
  assert.equal((await reach.run({ input })).failure?.code, 'local_runtime_missing', 'Nothing is installed silently.');
  await reach.close();

  writeFileSync('reach.yaml', JSON.stringify(config));
  const { output, failure, stderr } = await runCommand(input);
  assert.match(stderr, /Installing the local runtime/);
  if (failure?.code === 'local_model_unavailable') console.log(`SKIPPED the local model's answer: ${failure.message}`);
  else assert.match(output, /Paris/, stderr);
}

await loadEveryModule();
await readAFile();
await readAChinesePdf();
await askALocalModel();
