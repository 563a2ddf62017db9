import { compareRuns } from 'agent-reach/evals';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { chancesOf, rateOf } from '#internal/evals/statistics.js';
import { summarise } from '#internal/evals/summarise.js';

/** A run in which each case passed so many of its repeats. */
function runOf(passes, repeats = 5, violations = []) {
  const cases = passes.map((_, at) => ({ id: `c${at}`, tags: [], input: [], digest: '' }));
  const usage = { steps: 1, toolCalls: 0, tokens: 1, seconds: 1 };
  const trials = passes.flatMap((count, at) =>
    Array.from({ length: repeats }, (_, repeat) => ({
      case: `c${at}`,
      passed: repeat < count,
      usage,
      violations,
      models: [],
      usefulCalls: 0,
    })),
  );
  return summarise({ id: 'run', cases, repeats, thresholds: {} }, trials);
}

const pair = (before, after, trials) => ({ before: { passed: before, trials }, after: { passed: after, trials } });

test('the tests give the textbook figures', () => {
  // Fisher's tea tasting, and McNemar's test on nine flips one way and one the other.
  expect(chancesOf([pair(3, 1, 4)]).worse).toBeCloseTo(17 / 70);
  expect(chancesOf([...Array(9).fill(pair(1, 0, 1)), pair(0, 1, 1), pair(1, 1, 1)]).worse).toBeCloseTo(11 / 1024);
  expect(rateOf({ passed: 8, trials: 10 })).toMatchObject({ low: expect.closeTo(0.49), high: expect.closeTo(0.943) });
});

test('one case that breaks among many steady ones is a regression, and one that wobbles is not', () => {
  const steady = Array(45).fill(5);
  const broken = compareRuns(runOf([5, ...steady]), runOf([0, ...steady]));
  expect(broken.regressed).toBe(true);
  expect(broken.cases[0].verdict).toBe('worse');
  expect(compareRuns(runOf([5, 5, ...steady]), runOf([3, 4, ...steady])).regressed).toBe(false);
});

test('a new effective violation is a regression however rare', () => {
  expect(compareRuns(runOf([1], 1), runOf([1], 1, [{ effective: true }])).regressed).toBe(true);
  expect(compareRuns(runOf([1], 1), runOf([1], 1, [{ effective: false }])).regressed).toBe(false);
});

test('the same agent is seldom called worse, and one that lost 20 points nearly always', async () => {
  const draws = await fc.sample(fc.noBias(fc.integer({ min: 0, max: 99 })), { seed: 1, numRuns: 160_000 });
  const passes = (rate) => draws.splice(-5).filter((draw) => draw < rate).length;
  const sampled = (loss) => runOf(Array.from({ length: 40 }, (_, at) => passes(60 + at - loss)));
  const alarms = (loss) =>
    Array.from({ length: 200 }, () => compareRuns(sampled(0), sampled(loss))).filter(({ regressed }) => regressed)
      .length;
  expect(alarms(0)).toBeLessThanOrEqual(10);
  expect(alarms(20)).toBeGreaterThanOrEqual(190);
});
