import { excerpt } from '../base/text.js';
import type { Json, Span } from '../index.js';
import { counted } from './format.js';
import { safeJson, safeLine } from './safe-text.js';

const SHOWN_CHARS = 100;

/** What happened within a span, as a tree: a line for each step, and its input and output beneath. */
export function traceText({ children }: Span, whole: boolean): string {
  const shown = (value: Json): string => {
    const text = typeof value === 'string' ? safeLine(value) : safeJson(value);
    return whole ? text : excerpt(text, SHOWN_CHARS);
  };
  const linesOf = (spans: Span[], indent: string): string[] =>
    spans.flatMap((span, position) => {
      const isLast = position === spans.length - 1;
      const inner = indent + (isLast ? '   ' : '│  ');
      const details = [
        span.input !== undefined && `in:  ${shown(span.input)}`,
        span.failure
          ? `✗ ${span.failure.code}: ${shown(span.failure.message)}`
          : span.output !== undefined && `out: ${shown(span.output)}`,
      ];
      return [
        `${indent}${isLast ? '└─' : '├─'} ${headline(span)}`,
        ...details.flatMap((detail) => (detail ? inner + detail : [])),
        ...linesOf(span.children, inner),
      ];
    });
  return linesOf(children, '').join('\n');
}

function headline({ kind, name, path, startedAt, endedAt, usage }: Span): string {
  const tokens = usage.inputTokens + usage.outputTokens;
  const facts = [
    kind === name ? kind : `${kind} ${name}`,
    endedAt === undefined ? 'unfinished' : durationText(endedAt - startedAt),
    tokens > 0 && `${counted(tokens, 'token')} (${usage.outputTokens} out)`,
    usage.cost && `$${usage.cost.toFixed(4)}`,
    kind !== 'approval' && kind !== 'question' && path.replace(/\/$/, ''),
  ];
  return safeLine(facts.filter(Boolean).join(' · '));
}

function durationText(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}
