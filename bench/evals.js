// Runs the bundled suite once on our loop and once on the AI SDK's, with one model behind an OpenAI-compatible server.
//   node bench/evals.js BASE_URL MODEL DATA_FOLDER
// It needs Node 24 and `npm install` in bench/peers. Stop it at any time; run again, it goes on.
import { compareRuns, EvalRuns, loadSuite, runSuite } from 'agent-reach/evals';
import { ASSISTANT } from '#internal/agent/prompts.js';
import { aiSdkPlayer } from './peers/evals.js';

const [baseUrl, name, data] = process.argv.slice(2);
const settings = { instructions: ASSISTANT, temperature: 0, maxOutputTokens: 150 };
const MOST_STEPS = 4;
const timeouts = { firstByte: 900, silence: 900, progress: 900, total: 900 };
const config = {
  data,
  embedder: 'none',
  providers: { server: { baseUrl, timeouts } },
  model: `server/${name}`,
  agents: { assistant: { ...settings, limits: { steps: MOST_STEPS } } },
};
const stopWhen = ({ steps }) => steps.length >= MOST_STEPS;
const players = {
  'agent-reach': undefined,
  'ai-sdk': aiSdkPlayer({ baseUrl, name, settings: { ...settings, stopWhen } }),
};

const suite = await loadSuite('bundled');
const runs = new EvalRuns(config);

/** One case of each kind, then a second of each, and so on: a run that is cut short still covers every kind. */
function interleaved(cases) {
  const place = (one) => cases.filter(({ tags }) => tags[0] === one.tags[0]).indexOf(one);
  return cases.toSorted((a, b) => place(a) - place(b));
}

/** Runs one more trial, so that the two loops take turns under the same load. */
async function advance(label) {
  const stop = new AbortController();
  return runSuite(
    { ...suite, cases: interleaved(suite.cases) },
    {
      config,
      label,
      player: players[label],
      resume: (await runs.list()).items.find((run) => run.label === label)?.id,
      repeats: 1,
      concurrency: 1,
      signal: stop.signal,
      onTrial({ case: id, failure, usage }) {
        console.log(label, id, failure?.class ?? 'passed', usage.tokens, `${usage.seconds.toFixed(0)} s`);
        if (failure?.class !== 'environment') stop.abort();
      },
    },
  );
}

let ours;
let theirs;
do {
  ours = await advance('agent-reach');
  theirs = await advance('ai-sdk');
} while (ours.status === 'unfinished' || theirs.status === 'unfinished');

const { metrics, completion } = compareRuns(theirs, ours);
console.table({ 'agent-reach': metrics.after, 'ai-sdk': metrics.before });
console.log(completion);
