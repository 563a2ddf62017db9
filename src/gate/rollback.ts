import { ReachError } from '../base/error.js';
import type { Json } from '../base/json.js';
import type { StoredEvent } from '../journal/events.js';
import { threadEvents } from '../task/earlier-journals.js';
import type { Run } from '../task/run.js';
import type { Versions } from './call.js';
import type { Finished, Gate } from './gate.js';
import { wholeResult } from './shape.js';
import type { Tool, ToolContext } from './tool.js';

/** What a rollback did, last call first. */
export interface Rollback {
  undone: { tool: string; args: Json }[];
  /** What still stands, and why. */
  remaining: { tool: string; args: Json; reason: string }[];
}

/** A call that may have changed something. */
interface Change {
  started: StoredEvent<'tool.started'>;
  saved?: StoredEvent<'undo.saved'>;
  finished?: Finished;
}

/** For each resource, a version that was put back, and the version that putting it back gave. */
type Restored = Map<string, { was?: string; is?: string }>;

/**
 * Undoes a task's calls, last first, each as a call through the gate. The rollbacks of one task share a thread,
 * so they take turns, and none repeats what an earlier one did before it ended or crashed.
 */
export async function rollBack(run: Run, gate: Gate, tools: ReadonlyMap<string, Tool>): Promise<Rollback> {
  const { agent, changes, undone } = await run.step('changes', readRecords);
  const done = new Map(undone.map((event) => [event.path, event]));
  const report: Rollback = { undone: [], remaining: [] };
  const restored: Restored = new Map();

  for (const change of changes.toReversed()) {
    const { name, args, seq, versions = {} } = change.started;
    const tool = tools.get(name);
    if (!tool?.undo) {
      report.remaining.push({
        tool: name,
        args,
        reason: tool ? 'The tool has no undo.' : 'The tool is not defined here.',
      });
      continue;
    }
    const step = run.branch(`undo/${seq}`);
    const undoer = undoerOf(tool, change, restored);
    const grant = { agent: change.started.agent ?? agent, tools: new Map([[undoer.name, undoer]]) };
    const result = done.get(step.path) ?? (await gate.call(step, grant, { name: undoer.name, args }));
    if (result.error) {
      report.remaining.push({ tool: name, args, reason: result.error.message });
      continue;
    }
    report.undone.push({ tool: name, args });
    for (const [resource, was] of Object.entries(versions))
      restored.set(resource, { was, is: result.versions?.[resource] });
  }
  return report;
}

/** What the task did, and what its earlier rollbacks undid. Both lie in other journals, which a replay does not have. */
async function readRecords(run: Run): Promise<{ agent: string; changes: Change[]; undone: Finished[] }> {
  const events = await run.execution.store.journals.read(run.task.rollback as string);
  const { agent } = events[0] as StoredEvent<'task.submitted'>;
  return { agent, changes: changesOf(events), undone: (await threadEvents(run)).filter(isSuccess) };
}

function isSuccess(event: StoredEvent): event is Finished {
  return event.type === 'tool.finished' && event.status === 'ok';
}

function changesOf(events: StoredEvent[]): Change[] {
  const changes = new Map<string, Change>();
  for (const event of events) {
    const change = changes.get(event.path);
    if (event.type === 'tool.started' && event.effect !== 'read' && !change)
      changes.set(event.path, { started: event });
    if (change && event.type === 'undo.saved') change.saved = event;
    if (change && event.type === 'tool.finished') change.finished = event;
  }
  const mayHaveActed = ({ saved, finished }: Change): boolean =>
    saved !== undefined || !finished?.error || ['outcome_unknown', 'unusable_result'].includes(finished.error.code);
  return [...changes.values()].filter(mayHaveActed);
}

/** A tool's `undo` as a tool of its own, which the gate runs with the same resources locked. */
function undoerOf(tool: Tool, change: Change, restored: Restored): Tool {
  const { versions } = change.started;
  return {
    name: `undo_${tool.name}`,
    description: '',
    input: tool.input,
    effect: 'write',
    idempotent: true,
    trusted: true,
    timeoutMs: tool.timeoutMs,
    retry: tool.retry,
    secrets: tool.secrets,
    version: tool.version?.bind(tool),
    assess: () => ({ resources: versions && Object.keys(versions) }),
    run: (args, context) => undo(tool, change, restored, args, context),
  };
}

async function undo(tool: Tool, change: Change, restored: Restored, args: never, context: ToolContext): Promise<void> {
  const { run } = context;
  const { started, saved, finished } = change;
  const now = run.recorded('tool.started')?.versions ?? {};
  const differing = (versions: Versions = {}): string | undefined =>
    Object.keys(now).find((name) => {
      const last = restored.get(name);
      return now[name] !== (last && last.was === versions[name] ? last.is : versions[name]);
    });

  // The call changed nothing, or its undo ran just before a crash.
  if (tool.version && started.versions && !differing(started.versions)) return;
  if (finished?.error && !saved) throw cannotUndo('It is not known whether the call had its effect.');
  const changed = differing(finished?.versions);
  if (changed) throw cannotUndo(`${changed} has changed since, and undoing the call would overwrite that.`);

  const result = finished && (await wholeResult(finished, (id) => run.artifact(id)));
  const content = saved?.content && (await run.artifact(saved.content));
  if (saved?.content && content === undefined) throw cannotUndo('What it replaced is no longer stored.');
  const data = result?.status === 'ok' ? result.data : undefined;
  const bytes = content === undefined ? undefined : Buffer.from(content, 'base64');
  await tool.undo?.({ args, data, state: saved?.state, content: bytes }, context);
}

function cannotUndo(message: string): ReachError {
  return new ReachError({ code: 'cannot_undo', message, hint: 'Put it right by hand, if it matters.' });
}
