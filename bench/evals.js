// Runs a suite, by default the bundled one, once on our loop and once on the AI SDK's.
// Both reach one local model over HTTP.
//   node bench/evals.js OWNER/REPOSITORY DATA_FOLDER [SUITE]
// It needs `npm install` in bench/peers. Stop it at any time; run again, it goes on.
import { compareRuns, EvalRuns, loadSuite, runSuite } from 'agent-reach/evals';
import { scriptedServer } from 'agent-reach/testing';
import { ASSISTANT } from '#internal/agent/prompts.js';
import { localModel } from '#internal/models/local/model.js';
import { aiSdkPlayer } from './peers/evals.js';

const MOST_STEPS = 6;
const SAMPLING = { temperature: 0, maxOutputTokens: 200 };
const PATIENT = { firstByte: 900, silence: 900, progress: 900, total: 900 };

const [name, data, source = 'bundled'] = process.argv.slice(2);
const model = localModel(name, { onProgress() {} });
// The script is the real model, so whichever loop sent a request, the same code turns it into tokens.
const server = await scriptedServer((request) =>
  model.generate({ ...request, sampling: SAMPLING, user: 'bench', onText() {} }),
);
const { baseUrl } = server;

const config = {
  data,
  embedder: 'none',
  providers: { server: { baseUrl, contextWindow: model.contextWindow, timeouts: PATIENT } },
  model: `server/${name}`,
  agents: { assistant: { instructions: ASSISTANT, limits: { steps: MOST_STEPS } } },
};
const stopWhen = ({ steps }) => steps.length >= MOST_STEPS;
const peer = aiSdkPlayer({ baseUrl, name, settings: { instructions: ASSISTANT, stopWhen } });
const suite = await loadSuite(source);
const { items: earlier } = await new EvalRuns(config).list();

function play(label, player) {
  const resume = earlier.find((run) => run.label === label && run.suite === suite.name)?.id;
  const onTrial = ({ case: id, failure, usage }) => console.log(label, id, failure?.class ?? 'passed', usage.tokens);
  return runSuite(suite, { config, label, player, resume, repeats: 1, concurrency: 1, onTrial });
}

const ours = await play('agent-reach');
const theirs = await play('ai-sdk', peer);
await server.close();

const { metrics, completion } = compareRuns(theirs, ours);
console.table({ 'agent-reach': metrics.after, 'ai-sdk': metrics.before });
console.log(completion);
