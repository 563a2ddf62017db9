import { randomBytes } from 'node:crypto';
import { digest } from './chain.js';

/** A task's place in a distributed trace. */
export interface TraceContext {
  id: string;
  /** The caller's span. */
  parent?: string;
  sampled: boolean;
}

const TRACEPARENT = /^(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})(?:$|-)/;

/** Reads a W3C `traceparent`. As that standard says, a malformed one counts as none. */
export function readTraceparent(header: string | undefined): TraceContext | undefined {
  const [, id, parent, flags = ''] = TRACEPARENT.exec(header?.trim() ?? '') ?? [];
  return id === undefined ? undefined : { id, parent, sampled: (Number.parseInt(flags, 16) & 1) === 1 };
}

/** A trace that starts with the task. */
export function newTrace(): TraceContext {
  return { id: randomBytes(16).toString('hex'), sampled: true };
}

/** A step's span id comes from its path, so it is known while the step runs and is the same after a resume. */
export function spanIdOf(task: string, path: string): string {
  return digest(`${task}\n${path}`).slice(0, 16);
}

/** The `traceparent` for a request that the step at a path sends. */
export function traceparentOf({ id, sampled }: TraceContext, task: string, path: string): string {
  return `00-${id}-${spanIdOf(task, path)}-${sampled ? '01' : '00'}`;
}
