import { html as xml } from 'hono/html';
import type { Comparison, EvalRun } from '../results.js';
import { fileText, type Markup } from './markup.js';
import { comparisonNotes, judgedMark, metricRows, rateText, traceCommand, verdictText } from './wording.js';

interface Test {
  name: string;
  seconds?: number;
  failure?: { type: string; message: string };
  output?: string;
}

/** A run as JUnit XML: a test for each trial, and one for each threshold. */
export function runJunit(run: EvalRun): Promise<string> {
  const trials = run.trials.map((trial) => ({
    name: `${trial.case} #${trial.repeat}`,
    seconds: trial.usage.seconds,
    failure: trial.failure && { type: trial.failure.class, message: trial.failure.reason },
    output: [judgedMark(trial), `Trace: reach ${traceCommand(run, trial)}`].filter(Boolean).join('\n'),
  }));
  const thresholds = metricRows(run)
    .filter(({ threshold }) => threshold)
    .map(({ label, value, threshold, missed }) => ({
      name: label,
      failure: missed ? { type: 'threshold', message: `${value}, and it must be ${threshold}` } : undefined,
    }));
  const unfinished = { type: 'unfinished', message: `${run.progress.done} of ${run.progress.total} trials ran` };
  const whole = { name: 'Every trial ran', failure: run.status === 'unfinished' ? unfinished : undefined };
  return document([testSuite(run.suite, trials), testSuite(`${run.suite} thresholds`, [...thresholds, whole])]);
}

/** A comparison as JUnit XML, in which only a real regression fails. */
export function comparisonJunit(comparison: Comparison): Promise<string> {
  const regression = (message: string): Test['failure'] => ({ type: 'regression', message });
  const cases = comparison.cases.map((each) => {
    const output = `${rateText(each.before)} to ${rateText(each.after)}: ${verdictText(each)}`;
    return {
      name: each.id,
      output,
      failure: each.verdict === 'worse' || each.newViolation ? regression(output) : undefined,
    };
  });
  const output = comparisonNotes(comparison).join('\n');
  const overall = {
    name: 'Completion',
    output,
    failure: comparison.completion.verdict === 'worse' ? regression(output) : undefined,
  };
  return document([testSuite(comparison.after.suite, [overall, ...cases])]);
}

function document(suites: Markup[]): Promise<string> {
  return fileText(xml`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n${suites}</testsuites>`);
}

function testSuite(suite: string, tests: Test[]): Markup {
  const failures = tests.filter(({ failure }) => failure).length;
  const elements = tests.map(({ name, seconds = 0, failure, output }) => {
    const failed =
      failure && xml`<failure type="${failure.type}" message="${failure.message}">${failure.message}</failure>`;
    const said = output && xml`<system-out>${output}</system-out>`;
    return xml`<testcase classname="${suite}" name="${name}" time="${seconds.toFixed(3)}">${failed}${said}</testcase>\n`;
  });
  return xml`<testsuite name="${suite}" tests="${tests.length}" failures="${failures}" errors="0">\n${elements}</testsuite>\n`;
}
