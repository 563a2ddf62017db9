import { createHash } from 'node:crypto';
import { sep } from 'node:path';
import { ReachError } from '../../base/error.js';
import type { Memory } from '../../store/memory-store.js';
import type { Finder } from '../finder.js';
import { collectionScope, memoryId } from '../identity.js';
import type { Catalogue } from './catalogue.js';
import { isUrl } from './sources.js';

/** A document as text. */
export interface Readable {
  title: string;
  text: string;
}

/** What became of a document. */
export interface Shelved {
  source: string;
  status: 'added' | 'updated' | 'unchanged' | 'removed';
  passages: number;
}

/** Puts documents into one collection and takes them out. Any step may be cut short and done again. */
export class Shelf {
  readonly #collection: string;
  readonly #scope: string;
  readonly #catalogue: Catalogue;
  readonly #finder: Finder;

  constructor(collection: string, catalogue: Catalogue, finder: Finder) {
    this.#collection = collection;
    this.#scope = collectionScope(collection);
    this.#catalogue = catalogue;
    this.#finder = finder;
  }

  /** Reading is the slow part, so a document whose content has not changed is not read. */
  put(source: string, content: string | Uint8Array, read: () => Promise<Readable>): Promise<Shelved> {
    return this.#catalogue.inTurn(this.#collection, source, () => this.#put(source, content, read));
  }

  remove(source: string): Promise<Shelved> {
    return this.#catalogue.inTurn(this.#collection, source, () => this.#remove(source));
  }

  async #put(source: string, content: string | Uint8Array, read: () => Promise<Readable>): Promise<Shelved> {
    const digest = createHash('sha256').update(content).digest('hex');
    const known = await this.#catalogue.document(this.#collection, source);
    if (known?.digest === digest) return { source, status: 'unchanged', passages: known.passages };

    const { title, text } = await read();
    const { passagesOf } = await import('./passages.js');
    const texts = passagesOf(title, text);
    if (texts.length === 0 && !known) throw noText(source);
    // Later than the last indexing even within one millisecond, since the old passages are told apart by it.
    const at = Math.max(Date.now(), (known?.at ?? 0) + 1);
    const passages = texts.map((passage, index): Memory => {
      const id = memoryId(this.#scope, source, index);
      return { id, kind: 'passage', text: passage, at, source, tainted: true, thread: source };
    });

    // Listed before its passages and given its digest after them, so a crash leaves nothing orphaned or half done.
    const document = { source, title, passages: passages.length, at };
    await this.#catalogue.record(this.#collection, { ...document, digest: '' });
    await this.#finder.put(this.#scope, passages);
    await this.#finder.remove(this.#scope, { thread: source, until: at });
    await this.#catalogue.record(this.#collection, { ...document, digest });
    return { source, status: known ? 'updated' : 'added', passages: passages.length };
  }

  async #remove(source: string): Promise<Shelved> {
    const known = await this.#catalogue.document(this.#collection, source);
    if (known) await this.#catalogue.record(this.#collection, { ...known, digest: '' });
    const passages = await this.#finder.remove(this.#scope, { thread: source });
    await this.#catalogue.erase(this.#collection, source);
    return { source, status: 'removed', passages };
  }

  async holds(source: string): Promise<boolean> {
    return (await this.#catalogue.document(this.#collection, source)) !== undefined;
  }

  /** The documents that are `place` or lie in that folder; with no place, all of them. */
  async sourcesIn(place: string | undefined): Promise<string[]> {
    const sources = (await this.#catalogue.documents(this.#collection)).map(({ source }) => source);
    return sources.filter((source) => !place || source === place || (!isUrl(place) && source.startsWith(place + sep)));
  }

  /** Gives vectors to the passages that have none. */
  async embed(): Promise<void> {
    await this.#finder.catchUp(this.#scope);
  }
}

function noText(source: string): ReachError {
  const hint = 'If it is a scan, run it through OCR first.';
  return new ReachError({ code: 'source_empty', message: `${source} holds no text.`, hint });
}
