import type { Converter } from '../scope.js';
import { classifier, ifElse } from './branches.js';
import { code, templateTransform } from './code.js';
import { httpRequest } from './http.js';
import { agent, extractor, llm } from './models.js';
import { bodyStart, iteration, loop, loopEnd } from './repeats.js';
import { start } from './start.js';
import { documentExtractor, knowledgeRetrieval, tool } from './tools.js';
import { aggregator, answer, assigner, end, listOperator } from './values.js';

/** How each type of node is converted. */
export const CONVERTERS: ReadonlyMap<string, Converter> = new Map(
  Object.entries({
    start,
    end,
    answer,
    llm,
    agent,
    'parameter-extractor': extractor,
    'question-classifier': classifier,
    'if-else': ifElse,
    code,
    'template-transform': templateTransform,
    'http-request': httpRequest,
    iteration,
    'iteration-start': bodyStart,
    loop,
    'loop-start': bodyStart,
    'loop-end': loopEnd,
    assigner,
    'variable-aggregator': aggregator,
    // The aggregator's first name.
    'variable-assigner': aggregator,
    'list-operator': listOperator,
    'document-extractor': documentExtractor,
    'knowledge-retrieval': knowledgeRetrieval,
    tool,
  }),
);
