import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { excerpt } from '../../base/text.js';
import { parse } from '../../config/parse.js';
import { digest } from '../../journal/chain.js';
import { isDamage } from '../../store/journals.js';
import { SHARED } from '../../store/members.js';
import type { Store } from '../../store/store.js';
import type { SharedThread, Thread } from '../../store/threads.js';
import { type Actor, identifier } from '../request.js';
import { type Page, pageOf, querySchema } from './task-list.js';

const MOST_MEMBERS = 1000;
const TITLE_CHARS = 80;

const pageQuery = z.object({ limit: querySchema.shape.limit, after: querySchema.shape.after });

/** What `threads.share` takes. */
export const shareRequest = z.strictObject({
  title: identifier,
  members: z.array(identifier).max(MOST_MEMBERS).default([]),
});

/** `reach.threads`. */
export class Threads {
  readonly #store: Store;

  /** @internal */
  constructor(store: Store) {
    this.#store = store;
  }

  /** The threads that have a task, most recently used first. */
  async list({ user, ...query }: Actor & { limit?: number; after?: string } = {}): Promise<Page<Thread>> {
    const { limit, after = Number.MAX_SAFE_INTEGER } = parse(pageQuery, query, 'the query', 'invalid_request');
    const rows = await this.#store.threads.list(user, limit + 1, Number(after));
    const { items, next } = pageOf(rows, limit, ({ last }) => last);
    const titled = items.map(async ({ first, last, ...thread }) => ({ ...thread, title: await this.#titleOf(first) }));
    return { items: await Promise.all(titled), next };
  }

  /** Opens a shared thread. A member talks in it by giving its id as the `thread` of a request. */
  async share(request: z.input<typeof shareRequest>, { user = 'local' }: Actor = {}): Promise<SharedThread> {
    const { title, members } = parse(shareRequest, request, 'the thread', 'invalid_request');
    const id = SHARED + randomBytes(10).toString('hex');
    await this.#store.threads.share({ id, title, creator: user, members: [user, ...members] });
    return this.get(id);
  }

  /** The shared threads that a user is in, newest first. */
  async shared({ user }: Actor = {}): Promise<SharedThread[]> {
    return this.#store.threads.shared(user);
  }

  /** A shared thread. To anyone but a member it does not exist. */
  async get(id: string, { user }: Actor = {}): Promise<SharedThread> {
    const [thread] = await this.#store.threads.shared(user === id ? undefined : user, String(id));
    if (thread) return thread;
    const hint = 'Check the id, or ask whoever made the thread to add you.';
    throw new ReachError({ code: 'thread_not_found', message: `There is no shared thread ${id}.`, hint });
  }

  /** Lets a user read the whole thread and talk in it. Only its creator may. */
  async add(id: string, member: string, actor: Actor = {}): Promise<SharedThread> {
    const thread = await this.get(id, actor);
    checkCreator(thread, actor);
    const members = [...thread.members, member];
    parse(shareRequest, { title: thread.title, members }, 'the thread', 'invalid_request');
    await this.#store.threads.join(id, member);
    return this.get(id);
  }

  /** Takes a member out. Anyone may leave; only the creator may remove another. */
  async remove(id: string, member: string, actor: Actor = {}): Promise<void> {
    const thread = await this.get(id, actor);
    if (member !== actor.user) checkCreator(thread, actor);
    await this.#store.threads.leave(id, member);
  }

  /** @internal Notes a task under a label of a user's, for a protocol that names a conversation by its content. */
  bookmark(user: string, label: string, task: string): Promise<void> {
    return this.#store.aliases.set(digest(JSON.stringify([user, label])), task);
  }

  /** @internal */
  bookmarked(user: string, label: string): Promise<string | undefined> {
    return this.#store.aliases.get(digest(JSON.stringify([user, label])));
  }

  /** The user who owns the tasks on a thread: a shared thread itself, and otherwise the user who names it. */
  async ownerOf(thread: string | undefined, actor: Actor): Promise<string | undefined> {
    return thread?.startsWith(SHARED) ? (await this.get(thread, actor)).id : actor.user;
  }

  async #titleOf(task: string): Promise<string> {
    try {
      return excerpt((await this.#store.journals.ends(task)).first.input, TITLE_CHARS);
    } catch (error) {
      if (isDamage(error)) return error.message;
      throw error;
    }
  }
}

function checkCreator({ creator }: SharedThread, { user = creator }: Actor): void {
  if (user === creator) return;
  const message = 'Only the creator of a thread may change its members.';
  throw new ReachError({ code: 'forbidden', message, hint: `Ask ${creator}.` });
}
