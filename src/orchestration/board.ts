import type { StoredEvent } from '../journal/events.js';
import type { BoardChange, BoardItem } from '../journal/team-events.js';
import type { Run } from '../task/run.js';

type Changed = StoredEvent<'board.changed'>;

/** An item with how far it is. `claimedAt` is the version of the board that its worker saw. */
export type Item = BoardItem & { status: 'open' | 'claimed' | 'done' | 'failed'; claimedAt?: number };

/** A blackboard at one version. */
export interface BoardState {
  items: Map<string, Item>;
  posts: { key: string; text: string; version: number }[];
}

/** An item that an agent has claimed, and the board as it was then. */
export interface Claim {
  item: Item;
  seen: BoardState;
}

/** The state that a team shares, as a fold over the journal. A change is decided and recorded in one go. */
export class Board {
  readonly #path: string;
  readonly #changes: Changed[];
  readonly #mostItems: number;
  #now: BoardState;
  #changed = Promise.withResolvers<void>();

  constructor({ path, events }: Run, mostItems: number) {
    this.#path = path;
    this.#changes = events.filter((event): event is Changed => event.type === 'board.changed' && event.board === path);
    this.#mostItems = mostItems;
    this.#now = stateOf(this.#changes);
  }

  get now(): BoardState {
    return this.#now;
  }

  /** Makes a change as the step at `run`'s path. */
  change(run: Run, change: BoardChange): void {
    if (run.recorded('board.changed')) return;
    this.#changes.push(run.record('board.changed', { board: this.#path, change }));
    apply(this.#now, change, this.#changes.length);
    this.#changed.resolve();
    this.#changed = Promise.withResolvers<void>();
  }

  /** Waits for an item that the agent can take. Gives none once nobody has work left. */
  async claim(run: Run, agent: string): Promise<Claim | undefined> {
    while (!run.recorded('board.changed')) {
      const ready = this.#ready();
      const item = ready.find((each) => (each.agent ?? agent) === agent);
      const isBusy = ready.length > 0 || this.#now.items.values().some(({ status }) => status === 'claimed');
      if (item) this.change(run, { action: 'claim', item: item.id, agent });
      else if (isBusy) await run.idle(this.#changed.promise);
      else return undefined;
    }
    const { seq, change } = run.recorded('board.changed') as Changed & { change: { item: string } };
    const seen = stateOf(this.#changes.filter((each) => each.seq <= seq));
    return { item: seen.items.get(change.item) as Item, seen };
  }

  #ready(): Item[] {
    const { items } = this.#now;
    const isDone = (id: string): boolean => items.get(id)?.status === 'done';
    return [...items.values()]
      .slice(0, this.#mostItems)
      .filter(({ status, after }) => status === 'open' && after.every(isDone));
  }
}

function stateOf(changes: readonly Changed[]): BoardState {
  const state: BoardState = { items: new Map(), posts: [] };
  for (const [at, { change }] of changes.entries()) apply(state, change, at + 1);
  return state;
}

function apply(state: BoardState, change: BoardChange, version: number): void {
  if ('items' in change) addItems(state, change.items, version);
  if (change.action === 'open') return;

  const item = state.items.get(change.item) as Item;
  item.status = ({ claim: 'claimed', finish: 'done', fail: 'failed' } as const)[change.action];
  if (change.action === 'claim') item.claimedAt = version;
  if (change.action !== 'finish') return;

  // A post replaces only what its author saw. One that came in meanwhile stands beside it, so nothing is lost.
  const keys = new Set(change.posts.map(({ key }) => key));
  state.posts = state.posts.filter((post) => !keys.has(post.key) || post.version > (item.claimedAt as number));
  state.posts.push(...change.posts.map((post) => ({ ...post, version })));
}

/** Workers name items without knowing of each other: the same item counts once, and another under its id is renamed. */
function addItems({ items }: BoardState, added: BoardItem[], version: number): void {
  const fresh = added.filter(({ id, goal }) => items.get(id)?.goal !== goal);
  const renamed = new Map(fresh.filter(({ id }) => items.has(id)).map(({ id }) => [id, `${id}@${version}`]));
  const idOf = (id: string): string => renamed.get(id) ?? id;
  for (const item of fresh) {
    // An item that names its own id can only mean the older one.
    const after = item.after.map((id) => (id === item.id ? id : idOf(id)));
    items.set(idOf(item.id), { ...item, id: idOf(item.id), after, status: 'open' });
  }
}
