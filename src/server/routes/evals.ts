import { z } from 'zod';
import { compareRuns } from '../../evals/compare.js';
import { comparisonSchema, runSchema, summarySchema, trialSchema } from '../../evals/results.js';
import { EvalRuns } from '../../evals/runs.js';
import type { Runtime } from '../../index.js';
import { route } from '../route.js';
import { pageOf, paging, whole } from '../schemas.js';
import { span } from './traces.js';

const verdict = z.strictObject({ passed: z.boolean() }).meta({ example: { passed: true } });

function runsOf(reach: Runtime): EvalRuns {
  return new EvalRuns({ data: reach.dataFolder });
}

/** The runs that `reach eval` has kept in the data folder. */
export const evalRoutes = [
  route({
    method: 'get',
    path: '/v1/evals',
    operation: 'listEvalRuns',
    summary: 'List eval runs, newest first',
    access: 'admin',
    query: paging.extend({ after: z.string().optional().describe('The `next` of the page before.') }),
    response: pageOf(summarySchema.meta({ id: 'EvalSummary' })),
    handle: ({ reach, query }) => runsOf(reach).list(query),
  }),
  route({
    method: 'get',
    path: '/v1/evals/{id}',
    operation: 'getEvalRun',
    summary: 'Get an eval run, with its cases, trials and the sample to confirm',
    access: 'admin',
    response: runSchema.meta({ id: 'EvalRun' }),
    handle: ({ reach, params }) => runsOf(reach).get(params.id),
  }),
  route({
    method: 'get',
    path: '/v1/evals/{id}/compare/{later}',
    operation: 'compareEvalRuns',
    summary: 'Compare an eval run with a later one, case by case',
    access: 'admin',
    response: comparisonSchema.meta({ id: 'EvalComparison' }),
    handle: async ({ reach, params }) =>
      compareRuns(await runsOf(reach).get(params.id), await runsOf(reach).get(params.later)),
  }),
  route({
    method: 'get',
    path: '/v1/evals/{id}/trials/{trial}/traces',
    operation: 'getEvalTraces',
    summary: 'Get the trace of each turn of a trial',
    access: 'admin',
    response: pageOf(span),
    handle: async ({ reach, params }) => whole(await runsOf(reach).traces(params.id, params.trial)),
  }),
  route({
    method: 'post',
    path: '/v1/evals/{id}/trials/{trial}/review',
    operation: 'reviewEvalTrial',
    summary: "Give a person's verdict on a judged trial, which then counts in place of the judge's",
    access: 'admin',
    body: verdict,
    response: trialSchema.meta({ id: 'EvalTrial' }),
    handle: ({ reach, caller, params, body }) =>
      runsOf(reach).review(params.id, params.trial, { ...body, by: caller.user }),
  }),
];
