import type { Json } from '../../base/json.js';
import type { Step, Steps } from '../project.js';
import { fieldOf, filled, literal } from '../spelling.js';
import { App } from './app.js';
import { constantOf, type DifyNode, type DifyWorkflow } from './export.js';
import { CONVERTERS } from './nodes/index.js';
import { type Converted, type Reader, Scope } from './scope.js';
import { secretsIn } from './secrets.js';

const FAILED = 'fail-branch';

/** The conversion of an app's graph. Nodes are taken in the order in which they run, so each knows what it can read. */
export class Flow extends App {
  readonly variables: Record<string, Json> = {};
  readonly remember: string[] = [];
  /** How to read each node that has been converted, and each of the `globals`. */
  readonly readers = new Map<string, (...path: Parameters<Reader>) => string | undefined>();
  readonly globals = new Set(['sys', 'env', 'conversation']);
  /** Our name and the type of each variable that can be assigned, by its selector. */
  readonly assignable = new Map<string, { name: string; type: string }>();
  /** The selectors that are known to give lists. */
  readonly lists = new Set<string>();
  /** The environment variables that are texts. */
  readonly environment = new Map<string, string>();
  /** The variable that gathers a chatflow's answers. */
  reply: string | undefined;
  /** Whether the first message of a conversation counts as 0 or as 1. */
  firstTurn = 0;
  graph: DifyWorkflow['graph'] = { nodes: [], edges: [] };
  readonly #nodeNames = new Map<string, string>();
  readonly #sinks = new Map<string | undefined, string>();

  /** Converts the whole graph. */
  convert(graph: DifyWorkflow['graph']): Steps {
    this.graph = { ...graph, nodes: graph.nodes.filter(({ data }) => data.type !== '') };
    const start = this.graph.nodes.find(({ data }) => data.type === 'start');
    if (!start) throw new Error('It has no start node. Triggers and data sources cannot be converted.');
    const { reply } = this;
    const steps = this.#level(undefined, start, new Set(), reply ? (): string => filled(reply) : undefined);
    for (const { id } of this.graph.nodes.filter((node) => !this.readers.has(node.id))) {
      this.report.note(this.nameOf(id), 'Nothing leads to it, so it never runs and is left out.');
    }
    return steps;
  }

  /** Converts the nodes within an iteration or loop. `output` gives the template of a round's output. */
  body(owner: Scope, output: (after: Scope) => unknown): Steps {
    const { id, data } = owner.node;
    const members = this.#within(id);
    const entry =
      members.find((node) => node.id === data.start_node_id) ??
      members.find((node) => node.data.type === `${data.type}-start`);
    if (!entry) throw new Error('Its body has no first node.');
    const visible = new Set([...owner.visible, id]);
    const after = new Scope(this, owner.node, new Set([...visible, ...members.map((node) => node.id)]));
    return this.#level(id, entry, visible, () => output(after));
  }

  #level(parent: string | undefined, entry: DifyNode, outer: Set<string>, output?: () => unknown): Steps {
    const sink = output && this.names.claim(parent ? `${this.nameOf(parent)}_output` : 'finish');
    if (sink) this.#sinks.set(parent, sink);
    const order = this.#inOrder(entry);
    const visible = new Map(order.map(({ id }) => [id, new Set(outer)]));
    const steps: Steps = {};
    for (const node of order) {
      const scope = new Scope(this, node, visible.get(node.id) as Set<string>);
      Object.assign(steps, this.#stepsOf(scope));
      for (const { id } of this.after(node))
        for (const above of [node.id, ...scope.visible]) visible.get(id)?.add(above);
    }
    const isUsed = sink && Object.values(steps).some((step) => JSON.stringify(step).includes(`"${sink}"`));
    return isUsed ? { ...steps, [sink]: { kind: 'end', output: output() } } : steps;
  }

  nameOf(id: string): string {
    const known = this.#nodeNames.get(id);
    if (known) return known;
    const { title, type } = (this.graph.nodes.find((node) => node.id === id) as DifyNode).data;
    const name = this.names.claim(type === 'start' ? type : title || type);
    this.#nodeNames.set(id, name);
    return name;
  }

  /** Declares a variable, and gives its name. */
  declare(title: string, value: Json): string {
    const name = this.names.claim(title);
    this.variables[name] = value;
    return name;
  }

  /** The nodes that a node's edges lead to, from all of its handles or from those that `handles` picks. */
  after(node: DifyNode, handles: (handle: string) => boolean = () => true): DifyNode[] {
    const edges = this.graph.edges.filter(({ source, sourceHandle }) => source === node.id && handles(sourceHandle));
    if (edges.length === 0 || node.data.type === 'end') return [];
    return this.#within(parentOf(node)).filter(({ id }) => edges.some(({ target }) => target === id));
  }

  /** The `next` for some handles of a node. A branch that stops leads to the output of its level. */
  next(node: DifyNode, handles: (handle: string) => boolean): string | string[] {
    const names = this.after(node, handles).map(({ id }) => this.nameOf(id));
    return names.length > 1 ? names : (names[0] ?? this.#sinks.get(parentOf(node)) ?? []);
  }

  /** The `next` of a node that has succeeded. */
  onward(node: DifyNode): string | string[] {
    return this.next(node, (handle) => handle !== FAILED);
  }

  #within(parent: string | undefined): DifyNode[] {
    return this.graph.nodes.filter((node) => parentOf(node) === parent);
  }

  /** The nodes that can be reached from one, each after all that lead to it. */
  #inOrder(entry: DifyNode): DifyNode[] {
    const seen = new Set<DifyNode>();
    const order: DifyNode[] = [];
    const visit = (node: DifyNode): void => {
      if (seen.has(node)) return;
      seen.add(node);
      for (const later of this.after(node).toReversed()) visit(later);
      order.unshift(node);
    };
    visit(entry);
    return order;
  }

  #stepsOf(scope: Scope): Steps {
    try {
      const convert = CONVERTERS.get(scope.data.type);
      if (!convert) throw new Error(`Nodes of the type "${scope.data.type}" cannot be converted.`);
      return this.#linked(scope, convert(scope));
    } catch (error) {
      const fail = literal(`${scope.name} was not converted. ${this.report.refuse(scope.name, error)}`);
      const stop = scope.extra('unsupported');
      this.readers.set(scope.node.id, (...path) => fieldOf(scope.name, ...path));
      // The edge that is never taken keeps the rest of the graph in the file, for whoever rewrites this node.
      const cases = [{ if: 'false', next: this.next(scope.node, () => true) }];
      return { [scope.name]: { kind: 'decision', cases, else: stop }, [stop]: { kind: 'end', fail } };
    }
  }

  #linked(scope: Scope, { steps, read }: Converted): Steps {
    const { node, data, name } = scope;
    const names = Object.keys(steps);
    const onward = this.onward(node);
    const handlers = { [FAILED]: this.next(node, (handle) => handle === FAILED), 'default-value': onward };
    const onError = handlers[data.error_strategy as keyof typeof handlers];
    this.readers.set(node.id, read && onError ? orFailed(scope, names, read) : (read ?? ((): undefined => undefined)));
    if (data.retry_config?.retry_enabled)
      scope.note('Its own retries are left out. Model calls and reads are retried.');

    const linked = names.map((each, at): [string, Step] => {
      const step = steps[each] as Step;
      const next = ['decision', 'end'].includes(step.kind) ? undefined : (names[at + 1] ?? onward);
      if (!['tool', 'each', 'loop'].includes(step.kind) && secretsIn(step).length > 0) {
        scope.note('It mentions a secret. Only tools get secrets, so it has the name in place of the value.');
      }
      return [each, { ...step, description: (each === name && data.desc) || undefined, next, onError }];
    });
    return Object.fromEntries(linked);
  }
}

function parentOf({ parentId, data }: DifyNode): string | undefined {
  return parentId || data.iteration_id || data.loop_id || undefined;
}

/** Reads a node whose failure does not stop the workflow: its error, and its default values or else null. */
function orFailed({ data }: Scope, names: string[], read: Reader): Reader {
  const error = (key: string): string => `(${names.map((name) => `${name}.error.${key}`).join(' ?? ')})`;
  const defaults = data.error_strategy === FAILED ? [] : data.default_value;
  return (field, ...rest) => {
    if (field === 'error_message') return error('message');
    if (field === 'error_type') return error('code');
    const given = defaults.find(({ key }) => key === field);
    const otherwise = given ? fieldOf(`(${JSON.stringify(constantOf(given.value, given.type))})`, ...rest) : 'null';
    return `(${error('hint')} == null ? ${read(field, ...rest)} : ${otherwise})`;
  };
}
