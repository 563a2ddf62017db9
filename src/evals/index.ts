export { compareRuns } from './compare.js';
export { loadSuite } from './load-suite.js';
export type { Conduct, Player, SeenCall } from './play.js';
export type { Comparison, EvalRun, Metrics, RunSummary, Trial } from './results.js';
export { type RunOptions, runSuite } from './run-suite.js';
export { EvalRuns } from './runs.js';
export type { Stage } from './stage.js';
export type { Case, Suite } from './suite.js';
