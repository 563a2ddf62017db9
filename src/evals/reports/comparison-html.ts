import { html } from 'hono/html';
import type { Comparison } from '../results.js';
import { bar, page, table } from './page.js';
import { changedCases, comparedRows, comparisonNotes, rateText, runLine, verdictText } from './wording.js';

/** A comparison as one page. */
export function comparisonHtml(comparison: Comparison): Promise<string> {
  const { before, after, regressed, completion } = comparison;
  const whole = { ...completion, id: 'All', newViolation: false };
  const cases = [whole, ...changedCases(comparison)].map((each) => [
    each.id,
    [bar(each.before, 'earlier'), bar(each.after)],
    rateText(each.before),
    rateText(each.after),
    html`<span class="${each.verdict === 'worse' || each.newViolation ? 'bad' : ''}">${verdictText(each)}</span>`,
  ]);
  const metrics = comparedRows(comparison).map((row) => [row.label, row.before, row.after]);
  return page(
    `Comparison on ${after.suite}`,
    html`<h1>${after.suite}: <span class="${regressed ? 'bad' : 'good'}">${regressed ? 'regression' : 'no regression'}</span></h1>
<p class="about">Before: ${runLine(before)}<br>After: ${runLine(after)}</p>
${comparisonNotes(comparison).map((note) => html`<p>${note}</p>`)}
<h2>Cases that differ, with 95% intervals</h2>${table(['Case', 'Before in grey, after in blue', 'Before', 'After', 'Verdict'], cases)}
<h2>Metrics</h2>${table(['Metric', 'Before', 'After'], metrics)}`,
  );
}
