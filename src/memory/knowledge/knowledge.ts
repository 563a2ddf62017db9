import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { RecentlyUsed } from '../../base/recently-used.js';
import { collectionName } from '../config.js';
import type { Finder, Lookup } from '../finder.js';
import { collectionScope, memoryId } from '../identity.js';
import { limit, name, parseRequest } from '../requests.js';
import type { Catalogue, Collection, KnownDocument } from './catalogue.js';
import { type Ingested, type Ingesting, ingest, type PageReader, shelvePage } from './ingest.js';
import { Shelf, type Shelved } from './shelf.js';
import { locate } from './sources.js';

/** A collection as it is listed. */
export interface CollectionListing {
  name: string;
  domain: string | null;
  documents: Omit<KnownDocument, 'digest'>[];
}

/** A part of a document that a search found. */
export interface Passage {
  text: string;
  /** An absolute path or a URL. */
  source: string;
  score: number;
  /** It is plainly about the query, rather than just the best that there is. */
  related: boolean;
}

const addRequest = z.strictObject({
  collection: collectionName,
  sources: z.array(z.string().min(1)).min(1),
  domain: name.optional(),
});
const removeRequest = z.strictObject({ collection: collectionName, source: z.string().min(1).optional() });
const searchRequest = z.strictObject({
  query: z.string(),
  collections: z.array(collectionName).optional(),
  limit: limit.default(5),
});

const MOST_CACHED_QUERIES = 500;
const MOST_CACHED_RESULTS = 20;

/** Documents in named collections. These calls are the operator's: agents read through the gate, by data domain. */
export class Knowledge {
  readonly #catalogue: Catalogue;
  readonly #finder: Finder;
  readonly #readPage: PageReader;
  readonly #hot = new RecentlyUsed<Passage[]>(MOST_CACHED_QUERIES);

  constructor(catalogue: Catalogue, finder: Finder, readPage: PageReader) {
    this.#catalogue = catalogue;
    this.#finder = finder;
    this.#readPage = readPage;
  }

  /**
   * Indexes files, folders and URLs, making the collection if need be. What has not changed is skipped, and what has
   * gone from a folder is removed. A source that fails is reported and does not stop the rest.
   */
  async add(request: z.input<typeof addRequest>, options: Ingesting = {}): Promise<Ingested[]> {
    const { collection, sources, domain } = parseRequest(addRequest, request, 'knowledge.add');
    await this.#catalogue.create(collection, domain);
    return ingest(this.#shelf(collection), sources, this.#readPage, options);
  }

  /** The passages that best answer a query, best first, from all collections unless some are named. */
  async search(request: z.input<typeof searchRequest>): Promise<Passage[]> {
    const { query, collections, limit } = parseRequest(searchRequest, request, 'knowledge.search');
    const all = await this.#catalogue.collections();
    return this.find(collections?.map((each) => existing(all, each)) ?? all, { query, limit });
  }

  /** Every collection, with its domain and its documents. */
  async list(): Promise<CollectionListing[]> {
    const collections = await this.#catalogue.collections();
    const describe = async ({ name, domain }: Collection): Promise<CollectionListing> => {
      const documents = await this.#catalogue.documents(name);
      return { name, domain, documents: documents.map(({ digest, ...document }) => document) };
    };
    return Promise.all(collections.map(describe));
  }

  /** Removes a document, all that came from a folder, or without `source` the whole collection. */
  async remove(request: z.input<typeof removeRequest>): Promise<Ingested[]> {
    const { collection, source } = parseRequest(removeRequest, request, 'knowledge.remove');
    existing(await this.#catalogue.collections(), collection);
    const shelf = this.#shelf(collection);
    const removed: Ingested[] = [];
    for (const each of await shelf.sourcesIn(source && locate(source))) removed.push(await shelf.remove(each));
    if (!source) await this.#catalogue.drop(collection);
    return removed;
  }

  /** @internal Adds a page as an agent's own network fetches it. */
  savePage(collection: string, url: string, readPage: PageReader, signal: AbortSignal): Promise<Shelved> {
    return shelvePage(this.#shelf(collection), url, readPage, signal);
  }

  /** @internal A search that repeats one since the collections last changed costs no embedding and no scan. */
  async find(collections: Collection[], lookup: Lookup): Promise<Passage[]> {
    const { query, limit } = lookup;
    const key = memoryId(query.trim(), limit, ...collections.map(({ version }) => version));
    const hot = this.#hot.get(key);
    if (hot) return structuredClone(hot);

    const scopes = collections.map(({ name }) => collectionScope(name));
    const { found, whole } = await this.#finder.search(scopes, { ...lookup, timeless: true, bySentence: true });
    const passages = found.map(({ text, source, score, related }) => ({ text, source, score, related }));
    if (whole && limit <= MOST_CACHED_RESULTS) this.#hot.set(key, structuredClone(passages));
    return passages;
  }

  #shelf(collection: string): Shelf {
    return new Shelf(collection, this.#catalogue, this.#finder);
  }
}

function existing(collections: Collection[], name: string): Collection {
  const collection = collections.find((each) => each.name === name);
  if (collection) return collection;
  const hint = `Make it with \`reach knowledge add --collection ${name} PATH\`, or see \`reach knowledge list\`.`;
  throw new ReachError({ code: 'unknown_collection', message: `There is no collection named "${name}".`, hint });
}
