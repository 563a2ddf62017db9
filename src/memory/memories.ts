import { ReachError } from '../base/error.js';
import type { Memory, MemoryPage } from '../store/memory-store.js';
import type { Finder, Found } from './finder.js';
import { essence, memoryId, userScope } from './identity.js';
import { filterOf, parseRequest, type Request, requests } from './requests.js';
import { exportLine, parseExport } from './transfer.js';

/** What is remembered of each user. Every call names its user, and sees nothing of any other. */
export class Memories {
  readonly #finder: Finder;

  constructor(finder: Finder) {
    this.#finder = finder;
  }

  /** Stores a text as given, findable once this resolves. The same text in the same thread is kept once, unless `at` differs. */
  async add(request: Request<'add'>): Promise<{ id: string }> {
    const { user, text, agent, thread, at, source = 'api' } = parseRequest(requests.add, request, 'memory.add');
    const id = memoryId(user, agent, thread, at?.getTime(), essence(text));
    const memory: Memory = {
      id,
      kind: 'note',
      text,
      at: at?.getTime() ?? Date.now(),
      source,
      tainted: false,
      agent,
      thread,
    };
    await this.#finder.put(userScope(user), [memory]);
    await this.#finder.embed(userScope(user), [memory]);
    return { id };
  }

  /** The user's memories that best answer a query, best first, from all threads and agents unless narrowed. */
  async search(request: Request<'search'>): Promise<Found[]> {
    const parsed = parseRequest(requests.search, request, 'memory.search');
    const { user, query, limit } = parsed;
    const { found } = await this.#finder.search([userScope(user)], { query, limit, filter: filterOf(parsed) });
    return found;
  }

  /** A page of the user's memories in the order of adding. Pass `next` as `after` for the next one. */
  async list(request: Request<'list'>): Promise<MemoryPage> {
    const parsed = parseRequest(requests.list, request, 'memory.list');
    return this.#finder.store.list(userScope(parsed.user), filterOf(parsed), parsed.limit, parsed.after);
  }

  /** Vouches for a memory that may hold an outsider's words, so that recalling it no longer taints a task. */
  async confirm(request: Request<'confirm'>): Promise<{ confirmed: number }> {
    const { user, id } = parseRequest(requests.confirm, request, 'memory.confirm');
    const { items } = await this.#finder.store.list(userScope(user), { id }, 1);
    const trusted = items.map((memory) => ({ ...memory, tainted: false }));
    await this.#finder.put(userScope(user), trusted);
    return { confirmed: trusted.length };
  }

  /** Deletes one memory by `id`, those that match the other fields, or with `all` every one that the user has. */
  async forget(request: Request<'forget'>): Promise<{ forgotten: number }> {
    const parsed = parseRequest(requests.forget, request, 'memory.forget');
    const filter = { ...filterOf(parsed), id: parsed.id };
    if (!parsed.all && Object.values(filter).every((value) => value === undefined)) {
      const hint = "Give an `id` or a filter such as `thread`, or `all` to forget all of this user's memories.";
      throw new ReachError({ code: 'invalid_request', message: 'memory.forget: nothing is selected.', hint });
    }
    return { forgotten: await this.#finder.remove(userScope(parsed.user), filter) };
  }

  /** The user's memories as JSON Lines. */
  async export(request: Request<'export'>): Promise<string> {
    const parsed = parseRequest(requests.export, request, 'memory.export');
    let content = '';
    for await (const page of this.#finder.pages(userScope(parsed.user), filterOf(parsed)))
      content += page.map(exportLine).join('');
    return content;
  }

  /** Adds an export to the user's memories. Doing so twice changes nothing, and a file with a fault adds none. */
  async import(request: Request<'import'>): Promise<{ imported: number }> {
    const { user, content } = parseRequest(requests.import, request, 'memory.import');
    const { decodeText } = await import('../documents/decode.js');
    const memories = parseExport(typeof content === 'string' ? content : decodeText(content), user);
    await this.#finder.put(userScope(user), memories);
    await this.#finder.catchUp(userScope(user));
    return { imported: memories.length };
  }
}
