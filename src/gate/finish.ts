import type { StoredEvent } from '../journal/events.js';
import type { Run } from '../task/run.js';
import { type Call, type CallRequest, type Grant, otherAgent } from './call.js';
import type { Acted } from './contend.js';
import type { Outcome } from './executor.js';
import type { ToolHooks } from './hooks.js';
import type { Secrets } from './secrets.js';
import { shape } from './shape.js';
import { ToolFailure } from './tool.js';

/** A call that is over. `call` is absent if it never passed validation. */
interface Ended extends Acted {
  grant: Grant;
  request: CallRequest;
  call?: Call;
}

/** Tells the hooks how a call ended, and records its shaped result with all that is known of where it came from. */
export async function finish(
  run: Run,
  ended: Ended,
  { hooks, secrets }: { hooks: ToolHooks; secrets: Secrets },
): Promise<StoredEvent<'tool.finished'>> {
  const { grant, request, call, versions, readTainted } = ended;
  const { name, insteadOf, maxChars, maxTokens } = request;
  const tool = call?.tool;
  const started = run.recorded('tool.started');
  const outcome = hooks.afterTool || hooks.onError ? await afterHooks(run, ended, hooks, secrets) : ended.outcome;

  const untrusted = started !== undefined && (!tool?.trusted || readTainted === true);
  const verbatim = Boolean(call?.assessment.resources || tool?.echoes);
  return run.record('tool.finished', {
    name,
    ...shape(run, outcome, { tool, secrets, maxChars, maxTokens, untrusted, verbatim }),
    durationMs: started ? Date.now() - started.at : 0,
    args: started ? undefined : (call?.args ?? request.args),
    agent: started ? undefined : otherAgent(run, grant),
    untrusted: untrusted || undefined,
    echo: tool?.echoes || readTainted || call?.effect === 'dangerous' || undefined,
    artifacts: call?.artifacts.length ? call.artifacts : undefined,
    versions,
    insteadOf,
  });
}

async function afterHooks(run: Run, ended: Ended, hooks: ToolHooks, secrets: Secrets): Promise<Outcome> {
  const { grant, request, call, outcome } = ended;
  const place = { task: run.task, agent: grant.agent, path: run.path };
  const made = { name: request.name, args: call?.args ?? request.args };
  if (outcome instanceof ToolFailure) {
    const error = secrets.redactJson(outcome.error);
    await hooks.afterTool?.({ ...place, ...made, status: outcome.status, error });
    await hooks.onError?.({ ...place, tool: made.name, failure: error });
    return outcome;
  }
  return (hooks.afterTool && (await hooks.afterTool({ ...place, ...made, status: 'ok', ...outcome }))) || outcome;
}
