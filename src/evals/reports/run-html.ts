import { html } from 'hono/html';
import { textOf } from '../../base/json.js';
import { head } from '../../base/text.js';
import type { Json, Span } from '../../index.js';
import { byCase, tally } from '../metrics.js';
import type { EvalRun, Trial } from '../results.js';
import type { EvalRuns } from '../runs.js';
import { rateOf } from '../statistics.js';
import type { Markup } from './markup.js';
import { bar, page, table } from './page.js';
import { judgedMark, metricRows, rateText, runLine, runNotes } from './wording.js';

const SHOWN_CHARS = 2000;

/** A run as one page, with the trace of each trial that failed or was judged. */
export async function runHtml(run: EvalRun, runs: EvalRuns): Promise<string> {
  const details: Markup[] = [];
  for (const trial of run.trials.filter(isDetailed))
    details.push(trialDetails(run, trial, await runs.traces(run.id, trial.id)));
  const tiles = metricRows(run).map(
    ({ label, value, threshold, missed }) =>
      html`<div><small>${label}</small><b class="${missed ? 'bad' : ''}">${value}</b><small>${threshold}${missed ? ', missed' : ''}</small></div>`,
  );
  return page(
    `Eval of ${run.suite}`,
    html`<h1>${run.suite}: <span class="${run.status === 'passed' ? 'good' : 'bad'}">${run.status}</span></h1>
<p class="about">${runLine(run)}</p>
${runNotes(run).map((note) => html`<p>${note}</p>`)}
<div class="tiles">${tiles}</div>
<div class="columns">
<section><h2>Completion, with 95% intervals</h2>${tagChart(run)}</section>
<section><h2>Failures</h2>${failureChart(run)}</section>
</div>
<h2>Cases</h2>${caseTable(run)}
${details.length > 0 && html`<h2>Trials that failed or were judged</h2>${details}`}`,
  );
}

function isDetailed({ passed, judged }: Trial): boolean {
  return !passed || judged !== undefined;
}

function tagChart({ cases, trials }: EvalRun): Markup {
  const groups = byCase(trials);
  const trialsOf = (tag: string): Trial[] =>
    cases.flatMap(({ id, tags }) => (tags.includes(tag) ? (groups.get(id) ?? []) : []));
  const tagged = [...new Set(cases.flatMap(({ tags }) => tags))].sort().map((tag) => ({ tag, some: trialsOf(tag) }));
  const rows = [{ tag: 'All', some: trials }, ...tagged]
    .filter(({ some }) => some.length > 0)
    .map(({ tag, some }) => [tag, bar(rateOf(tally(some))), rateText(rateOf(tally(some)))]);
  return table(['Tag', '', 'Passed'], rows);
}

function failureChart({ failures }: EvalRun): Markup {
  const most = Math.max(...Object.values(failures), 1);
  const rows = Object.entries(failures).map(([name, count]) => [name, bar({ value: count / most }), String(count)]);
  return table(['Class', '', 'Trials'], rows);
}

function caseTable({ cases, trials }: EvalRun): Markup {
  const groups = byCase(trials);
  const rows = cases.map(({ id, tags }) => {
    const own = groups.get(id) ?? [];
    const classes = new Set(own.flatMap(({ failure }) => failure?.class ?? []));
    return [
      id,
      html`<small>${tags.join(', ')}</small>`,
      own.length > 0 ? own.map(trialLink) : 'not run',
      [...classes].join(', '),
    ];
  });
  return table(['Case', 'Tags', 'Trials', 'Failure'], rows);
}

function trialLink(trial: Trial): Markup {
  const link = isDetailed(trial) && html` href="#trial-${trial.id}"`;
  return html`<a class="${trial.passed ? 'good' : 'bad'}"${link}>${trial.passed ? '✓' : '✗'}${trial.judged && html`<sup>judged</sup>`}</a>`;
}

/** The anchor is inside, because a browser opens a `details` to reach it. */
function trialDetails({ cases, sample }: EvalRun, trial: Trial, traces: Span[]): Markup {
  const toConfirm = sample.includes(trial.id) && !trial.judged?.review && 'to confirm';
  const facts = [`${trial.case} #${trial.repeat}`, trial.failure?.class ?? 'passed', judgedMark(trial), toConfirm];
  const checks = trial.checks.map(
    ({ passed, expected, found }) =>
      html`<li><span class="${passed ? 'good' : 'bad'}">${passed ? '✓' : '✗'}</span> ${expected} <small>${found}</small></li>`,
  );
  return html`<details><summary>${facts.filter(Boolean).join(' · ')}</summary>
<p id="trial-${trial.id}">${trial.failure?.reason}</p>
${field('Input', cases.find(({ id }) => id === trial.case)?.input.join('\n'))}${field('Answer', trial.output)}
<ul>${checks}</ul>${spanList(traces.flatMap(({ children }) => children))}</details>`;
}

function spanList(spans: Span[]): Markup | false {
  const items = spans.map(
    ({ kind, name, input, output, failure, children }) =>
      html`<li><b>${kind}</b> ${name}${field('in', input)}${field('out', output)}${field('error', failure?.message)}${spanList(children)}</li>`,
  );
  return items.length > 0 && html`<ol>${items}</ol>`;
}

function field(name: string, value: Json | undefined): Markup | false {
  const text = textOf(value);
  return (
    text !== '' &&
    html`<pre><small>${name}:</small> ${head(text, SHOWN_CHARS)}${text.length > SHOWN_CHARS && '…'}</pre>`
  );
}
