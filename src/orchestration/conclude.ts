import { ReachError } from '../base/error.js';
import { excerpt } from '../base/text.js';
import type { Run } from '../task/run.js';
import { consult } from './consult.js';
import { brief, REPORTER } from './prompts.js';
import { type Finding, REPORT, type Report } from './report.js';
import type { Team } from './team.js';

/** Writes a team's answer. The evidence and the failures are attached by code, so that no model can drop them. */
export async function conclude(run: Run, team: Team, findings: readonly Finding[], more = {}): Promise<unknown> {
  const reports = findings.flatMap(({ report }) => report ?? []);
  const problems = findings.flatMap(({ work, problem }) =>
    problem ? `⚠ ${excerpt(work, 80)}: ${excerpt(problem, 400)}` : [],
  );
  if (reports.length === 0 && problems.length > 0) throw nothingDone(problems);

  const { output } = team.place.assignment;
  const input = brief({ Task: team.input, Reports: findings, ...more });
  const answer = await consult(run, team, 'answer', { instructions: REPORTER, input, output });
  const evidence = distinct(reports.flatMap((report) => report.evidence));
  if (output === undefined) {
    const notes = evidence.map(({ claim, source }, at) => `[${at + 1}] ${claim} (${source})`);
    return paragraphs([answer as string], notes, problems);
  }

  // A team that works for another passes everything up in its own report.
  const report = REPORT.safeParse(answer).data;
  return report ? { ...(answer as object), summary: paragraphs([report.summary], problems), evidence } : answer;
}

function distinct(evidence: Report['evidence']): Report['evidence'] {
  return [...new Map(evidence.map((item) => [`${item.source}\n${item.claim}`, item])).values()];
}

function paragraphs(...lists: string[][]): string {
  return lists
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function nothingDone(problems: string[]): ReachError {
  const message = `No worker gave a result.\n${problems.slice(0, 5).join('\n')}`;
  return new ReachError({ code: 'workers_failed', message, hint: 'Fix what they failed on, then run the task again.' });
}
