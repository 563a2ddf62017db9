import type { StoredEvent } from '../journal/events.js';
import type { Run } from '../task/run.js';
import type { CallRequest, Grant } from './call.js';
import { checkerOf } from './schema.js';

/**
 * The other way to try after a call has failed, if its tool names one that the agent holds.
 * There is none after the gate's refusal, which must not be got round, or when the call may have had its effect.
 */
export async function fallbackFor(
  run: Run,
  { tools }: Grant,
  request: CallRequest,
  { name, status, error }: StoredEvent<'tool.finished'>,
): Promise<CallRequest | undefined> {
  const tool = tools.get(name);
  const started = run.recorded('tool.started');
  if (!tool?.fallback || !started || !error || request.insteadOf) return undefined;
  if (status === 'needs_input' || error.code === 'outcome_unknown') return undefined;

  const { fallback } = tool;
  const common = {
    maxChars: request.maxChars,
    maxTokens: request.maxTokens,
    confirm: request.confirm,
    insteadOf: { name, error },
  };
  if (typeof fallback === 'string') {
    return tools.has(fallback) ? { name: fallback, args: started.args, ...common } : undefined;
  }
  if (!tools.has(fallback.tool)) return undefined;
  const checked = await run.within(() => checkerOf(tool.input, name).check(started.args));
  if (checked.problems !== undefined) return undefined;
  return { name: fallback.tool, args: fallback.args(checked.value as never), ...common };
}
