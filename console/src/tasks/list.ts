import type { Task } from 'agent-reach';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { onChange, pulse } from '../live.js';
import { type Resource, useResource } from '../resource.js';
import { api } from '../session.js';

const FIRST_PAGE = 100;
const LATER_PAGE = 200;

/** Which tasks to list. */
export interface Filter {
  status?: Task['status'];
  agent?: string;
  user?: string;
  thread?: string;
}

/** Tasks, newest first, loaded as the reader scrolls. `onView` must be told which rows are in view. */
export function useTaskList(filter: Filter): { list: Resource<Task[]>; onView(first: number, last: number): void } {
  const pages = useMemo(() => new Pages(filter), []);
  const [moves, setMoves] = useState(0);
  const list = useResource(() => pages.update(), [], `${pulse.value} ${moves}`);
  useEffect(() => onChange(({ taskId }) => pages.changed(taskId)), []);

  function onView(first: number, last: number): void {
    if (pages.moveTo(first, last)) setMoves(moves + 1);
  }
  return { list, onView };
}

/** New tasks come in only while the top is in view, so that no row moves from under a reader who has scrolled. */
class Pages {
  readonly #filter: Filter;
  /** Each loaded task, and whether it has changed since. */
  readonly #stale = new Map<string, boolean>();
  #tasks: Task[] = [];
  #next: string | null = null;
  #first = 0;
  #last = 0;

  constructor(filter: Filter) {
    this.#filter = filter;
  }

  changed(id: string): void {
    if (this.#stale.has(id)) this.#stale.set(id, true);
  }

  /** Says whether the new view needs an update. */
  moveTo(first: number, last: number): boolean {
    const returned = first === 0 && this.#first > 0;
    this.#first = first;
    this.#last = last;
    return returned || this.#isNearEnd() || this.#staleInView().length > 0;
  }

  async update(): Promise<Task[]> {
    if (this.#first === 0) await this.#load(FIRST_PAGE);
    else if (this.#isNearEnd()) await this.#load(LATER_PAGE, this.#next ?? undefined);
    await Promise.all(this.#staleInView().map((id) => this.#renew(id)));
    return this.#tasks;
  }

  async #load(limit: number, after?: string): Promise<void> {
    const { items, next } = await api().get('/v1/tasks', { query: { ...this.#filter, limit, after } });
    if (!after) this.#stale.clear();
    for (const { id } of items) this.#stale.set(id, false);
    this.#tasks = after ? this.#tasks.concat(items) : items;
    this.#next = next;
  }

  async #renew(id: string): Promise<void> {
    this.#stale.set(id, false);
    const renewed = await api().get('/v1/tasks/{id}', { params: { id } });
    this.#tasks = this.#tasks.map((task) => (task.id === id ? renewed : task));
  }

  #isNearEnd(): boolean {
    return this.#next !== null && this.#first > 0 && this.#last + FIRST_PAGE > this.#tasks.length;
  }

  #staleInView(): string[] {
    return this.#tasks.slice(this.#first, this.#last).flatMap(({ id }) => (this.#stale.get(id) ? id : []));
  }
}
