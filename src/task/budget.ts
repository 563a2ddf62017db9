import type { Failure } from '../base/error.js';
import { excerpt } from '../base/text.js';
import type { StoredEvent } from '../journal/events.js';
import type { Usage } from '../journal/task.js';

/** What a task may use over all its branches. */
export interface TaskBudget {
  toolCalls: number;
  tokens: number;
  seconds: number;
  /** US dollars. */
  cost?: number;
}

/** What one agent may use in its own branch. */
export interface LoopBudget {
  steps: number;
  failures: number;
  stalledSteps: number;
}

/** The name of a budget, which is also its key under an agent's `limits`. */
export type BudgetName = keyof TaskBudget | keyof LoopBudget;

const REPORTS: Record<BudgetName, { code: string; spent: string; advice: string }> = {
  steps: { code: 'step_limit', spent: 'steps without an answer', advice: 'Split the task' },
  toolCalls: { code: 'tool_call_limit', spent: 'tool calls', advice: 'Split the task' },
  tokens: { code: 'token_limit', spent: 'tokens', advice: 'Ask for less at once' },
  cost: { code: 'cost_limit', spent: 'US dollars', advice: 'Use a cheaper model' },
  seconds: { code: 'time_limit', spent: 'seconds', advice: 'Use a faster model or tools' },
  failures: { code: 'failure_limit', spent: 'failed steps in a row', advice: 'Fix what keeps failing' },
  stalledSteps: {
    code: 'no_progress',
    spent: 'steps that only repeated earlier calls and results',
    advice: 'Reword the task, give the agent the tool that it lacks, mark a polling tool with `polling`',
  },
};

/** The report on a spent budget: why the task stopped, where it stuck, and what to try. */
export function budgetFailure(name: BudgetName, limit: number, where: string): Failure {
  const { code, spent, advice } = REPORTS[name];
  return {
    code,
    message: `Stopped at the limit of ${limit} ${spent}. ${where}`,
    hint: `${advice}, or raise the agent's \`limits.${name}\`.`,
  };
}

/** Whether a failure is the report on a spent budget. */
export function isSpentBudget({ code }: Failure): boolean {
  return Object.values(REPORTS).some((report) => report.code === code);
}

/** The budget, if any, that has nothing left for the next call. */
export function spentBudget(budget: TaskBudget, usage: Usage, next: 'model' | 'tool'): keyof TaskBudget | undefined {
  if (usage.inputTokens + usage.outputTokens >= budget.tokens) return 'tokens';
  if (budget.cost !== undefined && (usage.cost ?? Number.POSITIVE_INFINITY) >= budget.cost) return 'cost';
  if (next === 'tool' && usage.toolCalls >= budget.toolCalls) return 'toolCalls';
  return undefined;
}

/** A cost budget cannot be kept when a price is unknown, so the task stops instead of spending blind. */
export const COST_UNKNOWN: Failure = {
  code: 'cost_unknown',
  message: "Stopped because the agent has a cost limit and the model's price is unknown.",
  hint: "Give the model's price under its provider, or remove the agent's `limits.cost`.",
};

/** Names the last call in some events, and how it went. */
export function whereStuck(events: readonly StoredEvent[]): string {
  const call = events.findLast((event) => event.type === 'tool.started' || event.type === 'tool.finished');
  if (!call) return 'No tool had been called.';

  const started = events.findLast((event) => event.type === 'tool.started' && event.path === call.path);
  const args = started?.type === 'tool.started' ? started.args : call.args;
  const described = `The last call, ${call.name}(${excerpt(JSON.stringify(args) ?? '', 120)}),`;
  if (call.type === 'tool.started') return `${described} had not finished.`;
  return call.error ? `${described} failed: ${excerpt(call.error.message, 200)}` : `${described} succeeded.`;
}
