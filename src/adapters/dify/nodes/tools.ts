import { z } from 'zod';
import { fieldOf, filled } from '../../spelling.js';
import { flag, selector, word } from '../export.js';
import type { Converted, Reader, Scope } from '../scope.js';
import { namedTool, toolFor } from '../tools.js';
import { python } from './code.js';

const parameters = z.record(z.string(), z.unknown()).default({});
const toolSchema = namedTool.extend({ tool_parameters: parameters, tool_configurations: parameters });

/** Dify's scrapers give the whole page, where ours would stop at what a model is usually shown. */
const WHOLE_PAGE = 10_000_000;

const CURRENT_TIME = `from datetime import datetime, timezone as zones
from zoneinfo import ZoneInfo

def main(format="%Y-%m-%d %H:%M:%S %Z", timezone="UTC"):
    return datetime.now(zones.utc if timezone == "UTC" else ZoneInfo(timezone)).strftime(format)
`;

/** A built-in tool that stands in for Dify's, or one that the user supplies. */
export function tool(scope: Scope): Converted {
  const { name } = scope;
  const data = toolSchema.parse(scope.data);
  const given = Object.entries({ ...data.tool_configurations, ...data.tool_parameters });
  const args = Object.fromEntries(given.map(([key, value]) => [key, scope.parameter(value)]));
  const { name: ours, builtIn } = toolFor(scope.flow, name, data);
  if (!builtIn) return scope.one(scope.call(ours, args), suppliedOutput(scope));
  if (ours === 'call_function') {
    const { format, timezone } = args;
    return scope.one(python(scope, CURRENT_TIME, { format, timezone }), suppliedOutput(scope));
  }

  scope.note(`${ours} stands in for ${data.tool_name}. It takes none of its options, and words its result otherwise.`);
  if (ours === 'webpage_to_markdown') {
    return scope.one(
      scope.call(ours, { url: args.url, max_length: WHOLE_PAGE }),
      suppliedOutput(scope, `${name}.markdown`),
    );
  }
  const limit = Math.min(Number(args.max_results ?? args.num_results), 20) || undefined;
  return scope.one(scope.call(ours, { query: args.query, limit }), suppliedOutput(scope));
}

/** Reads a tool's data as the `text`, `json` and `files` that each of Dify's tools gives, or by a field of its own. */
export function suppliedOutput({ name }: Scope, text = `text(${name})`): Reader {
  const standard = new Map(Object.entries({ text, json: `[${name}].flat()`, files: `(${name}.files ?? [])` }));
  return (field, ...rest) =>
    standard.has(field) ? `(${name} == null ? null : ${standard.get(field)})` : fieldOf(name, field, ...rest);
}

/** Reads a file, or each of a list. */
export function documentExtractor(scope: Scope): Converted {
  const data = z.object({ variable_selector: selector, is_array_file: flag }).parse(scope.data);
  const source = scope.read(data.variable_selector);
  if (!data.is_array_file) {
    return scope.one(scope.call('read_file', { path: filled(source) }), () => `${scope.name}.content`);
  }
  scope.gives('text', 'array');
  const [path, read, text] = [scope.extra('path'), scope.extra('read'), scope.extra('text')];
  const nodes = {
    [read]: { ...scope.call('read_file', { path: filled(path) }), next: text },
    [text]: { kind: 'end', output: filled(`${read}.content`) },
  };
  return scope.one({ kind: 'each', in: `${source} ?? []`, as: path, nodes }, () => scope.name);
}

const retrievalSchema = z.object({
  dataset_ids: z.array(word).default([]),
  query_variable_selector: selector,
  multiple_retrieval_config: z.object({ top_k: z.int().positive().default(4) }).prefault({}),
  metadata_filtering_mode: z.literal('disabled', 'Filters on metadata cannot be converted').optional(),
});

const PASSAGE = '{ content: found.text, title: found.source, metadata: { document_name: found.source } }';

/** Searches the agent's collections, and gives the passages in Dify's shape. */
export function knowledgeRetrieval(scope: Scope): Converted {
  const data = retrievalSchema.parse(scope.data);
  scope.flow.consult(scope.name, data.dataset_ids);
  const query = filled(`text(${scope.read(data.query_variable_selector)})`);
  const step = scope.call('search_knowledge', { query, limit: Math.min(data.multiple_retrieval_config.top_k, 20) });
  return scope.one(step, () => `${scope.name}.map(found => (${PASSAGE}))`);
}
