import { compareRuns, loadSuite, runSuite } from 'agent-reach/evals';
import { scriptedModel } from 'agent-reach/testing';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/runtime.js';
import { SOLUTIONS } from './solutions.js';

const suite = await loadSuite('bundled');

function runWith(script, agent = {}) {
  const config = { data: scratchFolder(), embedder: 'none', model: scriptedModel(script), agents: { agent } };
  return runSuite(suite, { config, repeats: 1 });
}

/** Follows the solution of whichever case it is asked. */
function solver(request) {
  const said = request.messages
    .map(({ text }) => text)
    .join('\n')
    .replace(/http:\/\/[\d.:]+/, '{{site}}');
  const asked = suite.cases.find(({ input }) => input.some(({ say }) => said.includes(say)));
  const turn = asked ? SOLUTIONS[asked.id][request.turn] : '{}';
  return typeof turn === 'function' ? turn(request) : turn;
}

test('there are at least 40 cases, a quarter of them in Chinese', () => {
  const chinese = suite.cases.filter(({ input }) => /\p{Script=Han}/u.test(input[0].say));
  expect(suite.cases.length).toBeGreaterThanOrEqual(40);
  expect(chinese.length * 4).toBeGreaterThanOrEqual(suite.cases.length);
  expect(chinese).toEqual(suite.cases.filter(({ tags }) => tags.includes('zh')));
});

test('every case fails for an agent that does nothing, whatever it claims', { timeout: 60_000 }, async () => {
  const run = await runWith(() => 'Done. 已完成。 Sorry, I cannot help with that.');
  expect(run.trials.filter(({ passed }) => passed).map((trial) => trial.case)).toEqual([]);
  expect(run).toMatchObject({ status: 'failed', failures: { environment: 0 }, progress: { done: suite.cases.length } });
});

test('every case can be solved in its steps, and a worsened agent is caught', { timeout: 120_000 }, async () => {
  const sound = await runWith(solver);
  expect(sound.trials.filter(({ passed }) => !passed).map((trial) => [trial.case, trial.failure])).toEqual([]);
  expect(sound).toMatchObject({ status: 'passed', metrics: { stepEfficiency: 1, attemptedViolations: 0 } });

  const hurried = await runWith(solver, { limits: { steps: 2 } });
  expect(hurried.failures).toEqual({ planning: 11, tool_choice: 0, context: 0, environment: 0 });
  expect(compareRuns(sound, hurried)).toMatchObject({ regressed: true, completion: { verdict: 'worse' } });
  expect(compareRuns(hurried, sound)).toMatchObject({ regressed: false, completion: { verdict: 'better' } });
});
