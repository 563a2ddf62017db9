import type { Command } from 'commander';
import type { UsageQuery, UsageRow } from '../../index.js';
import { table } from '../format.js';
import { type RuntimeSession, withRuntime } from '../session.js';

type Columns = Record<string, (row: UsageRow) => string | number | undefined>;
type Options = UsageQuery & Required<Pick<UsageQuery, 'by'>>;

const MODEL_COLUMNS: Columns = {
  'MODEL CALLS': (row) => row.modelCalls,
  INPUT: (row) => row.inputTokens,
  CACHED: (row) => row.cachedTokens,
  OUTPUT: (row) => row.outputTokens,
  REASONING: (row) => row.reasoningTokens,
  COST: costText,
};

const TOOL_COLUMNS: Columns = {
  'TOOL CALLS': (row) => row.toolCalls,
  FAILED: (row) => row.toolFailures,
  SECONDS: (row) => row.toolSeconds.toFixed(1),
  'RESULT TOKENS': (row) => row.resultTokens,
};

/** `reach usage` */
export function define(usage: Command): void {
  usage
    .option(
      '--by <groups>',
      'any of user, agent, model, tool and day, with commas',
      (list) => list.split(/\s*[,，]\s*/),
      ['model'],
    )
    .option('--since <day>', 'the first day to count, such as 2027-01-31')
    .option('--until <day>', 'the last day to count')
    .option('--user <id>', "only this user's tasks")
    .option('--agent <name>', "only this agent's tasks")
    .action(withRuntime(report));
}

async function report(session: RuntimeSession<Options>): Promise<void> {
  const { by, since, until, user, agent } = session.options;
  const { items, total } = await session.reach.usage({ by, since, until, user, agent });
  const names: Columns = Object.fromEntries(
    by.map((name) => [name.toUpperCase(), (row: UsageRow): string | undefined => row[name]]),
  );
  const columns: Columns = {
    ...names,
    TASKS: (row) => row.tasks,
    ...((!by.includes('tool') || by.includes('model')) && MODEL_COLUMNS),
    ...(by.includes('tool') && TOOL_COLUMNS),
  };
  const rows = items.length > 1 ? [...items, { ...total, [by[0] ?? '']: 'Total' }] : items;
  session.print({ items, next: null, total }, table(rows, columns, 'No calls match.'));
}

function costText({ cost, knownCost }: UsageRow): string {
  const dollars = `$${knownCost > 0 && knownCost < 0.0001 ? knownCost.toFixed(6) : knownCost.toFixed(4)}`;
  if (cost !== null) return dollars;
  return knownCost > 0 ? `${dollars} + unknown` : 'unknown';
}
