import { type Failure, ReachError } from '../../base/error.js';
import type { Json, JsonObject } from '../../base/json.js';
import type { StoredEvent } from '../../journal/events.js';
import { definitionChanged, type Run } from '../../task/run.js';
import { contained, plainText } from '../message.js';
import type { Team } from '../team.js';
import { getConfirmation, reasonToConfirm } from './confirm.js';
import type { Lookup } from './expression.js';
import type { Node, Outcome, Visit } from './node.js';
import { kindOf } from './schema.js';
import type { Variables } from './variables.js';
import { walk } from './walk.js';

/** What the nodes of one walk share. */
export interface Frame {
  team: Team;
  /** The path of the workflow's `graph.declared`. */
  graph: string;
  variables: Variables;
  /** The values of nodes and of a body's locals, innermost first. */
  values: Map<string, Json>[];
  /** Where the first failure that stops this walk is recorded, and those of the walks round it. */
  halts: Run[];
  /** Over the whole workflow. */
  tally: { visits: number };
}

/** Which node is run, and for which time. */
interface Turn {
  id: string;
  node: Node;
  count: number;
}

/** Where a walk goes from a node. `halt` is the failure that stops it, and `output` the value of a success. */
interface Onward {
  next: string[];
  halt?: Failure;
  output?: Json;
}

type Finished = StoredEvent<'node.finished'>;

const MOST_VISITS = 100_000;
const LARGEST_VARIABLE = 32_000_000;
const VISITS_PER_COMMIT = 256;
const TOO_MANY: Failure = {
  code: 'loop_limit',
  message: `A workflow may run only ${MOST_VISITS} nodes in one task.`,
  hint: 'Split the work over several tasks.',
};

/** Runs one node. On a resume it runs again over its recorded steps, so its value need not be stored twice. */
export async function visitNode(run: Run, turn: Turn, frame: Frame): Promise<Onward> {
  const { id, node } = turn;
  const { values, tally } = frame;
  if (++tally.visits > MOST_VISITS) frame.halts.at(-1)?.recordOnce('step.failed', { failure: TOO_MANY });
  // Nodes that only work out values never wait, and would otherwise keep the whole process to themselves.
  if (tally.visits % VISITS_PER_COMMIT === 0) await run.perform((step) => step.committed());
  const halt = run.recorded('node.started') ? undefined : haltOf(frame);
  if (halt) return { next: [], halt };

  const { next = [], failure } = await finish(run, turn, frame);
  if (!failure) return { next, output: values[0]?.get(id) };
  values[0]?.set(id, { error: { ...failure } });
  return node.onError ? { next } : { next, halt: stop(frame, turn, failure) };
}

async function finish(run: Run, turn: Turn, frame: Frame): Promise<Finished> {
  const { id, node } = turn;
  const place = { graph: frame.graph, node: id };
  const { seq } = run.recordOnce('node.started', place);
  const recorded = run.recorded('node.finished');
  try {
    const { value, next = node.next ?? [] } = await perform(turn, visitOf(run, node, frame, seq));
    frame.values[0]?.set(id, value);
    if (recorded) return recorded;
    // Reading and recording in one go makes a change atomic, however many branches make it.
    return frame.variables.add(run.record('node.finished', { ...place, next, set: changesOf(node, lookupOf(frame)) }));
  } catch (error) {
    if (recorded && !recorded.failure) throw definitionChanged(run.path);
    return run.recordOnce('node.finished', { ...place, next: node.onError ?? [], failure: contained(error) });
  }
}

async function perform({ id, node, count }: Turn, visit: Visit): Promise<Outcome> {
  if (node.visits && count > node.visits) {
    const hint = 'Raise its `visits`, or give it an `onError`.';
    throw new ReachError({ code: 'loop_limit', message: `It may run only ${node.visits} times.`, hint });
  }
  const kind = kindOf(node);
  const confirm = reasonToConfirm(id, node, visit);
  if (confirm && !kind.confirms) await getConfirmation(visit, id, kind.preview?.(node, visit) ?? {}, confirm);
  return kind.run(node, { ...visit, confirm });
}

function visitOf(run: Run, node: Node, frame: Frame, seq: number): Visit {
  const lookup = lookupOf(frame, seq);
  const within = (locals: Record<string, Json>): Frame => ({
    ...frame,
    values: [new Map(Object.entries(locals)), ...frame.values],
  });
  return {
    run,
    team: frame.team,
    value: (formula) => formula.evaluate(lookup),
    text: (formula) => plainText(formula.evaluate(lookup)),
    holds: (key, condition, locals) => run.step(key, () => Boolean(condition.evaluate(lookupOf(within(locals))))),
    body(key, locals, apart): Promise<Json> {
      const round = run.branch(key);
      const halts = [(apart ? round : run).branch('halt'), ...frame.halts];
      return walk(round, node.nodes ?? {}, { ...within(locals), halts });
    },
  };
}

/** A node that was passed over has the value null, as has a variable that was never set. */
function lookupOf({ values, variables }: Frame, seq?: number): Lookup {
  return (name) => {
    const holder = values.find((each) => each.has(name));
    return holder ? (holder.get(name) as Json) : variables.get(name, seq);
  };
}

function changesOf({ set }: Node, lookup: Lookup): JsonObject | undefined {
  const changes = Object.entries(set).map(([name, formula]) => [name, storable(name, formula.evaluate(lookup))]);
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

/** Each value of a variable is recorded whole, so one that doubles in a loop would soon fill the store. */
function storable(name: string, value: Json): Json {
  if (plainText(value).length <= LARGEST_VARIABLE) return value;
  const message = `The variable "${name}" would be over ${LARGEST_VARIABLE} characters.`;
  throw new ReachError({ code: 'expression_failed', message, hint: 'Keep less in it, or write it to a file.' });
}

function haltOf({ halts }: Frame): Failure | undefined {
  return halts.map((halt) => halt.recorded('step.failed')).find(Boolean)?.failure;
}

/** Of several failures in parallel branches, the first to be recorded is the one that counts. */
function stop({ halts }: Frame, { id, node }: Turn, cause: Failure): Failure {
  const halt = halts[0] as Run;
  const failure = node.kind === 'end' ? cause : { ...cause, message: `At "${id}": ${cause.message}` };
  return halt.recordOnce('step.failed', { failure }).failure;
}
