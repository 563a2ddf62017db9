import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { type Failure, failureOf } from '../../base/error.js';
import type { Readable, Shelf, Shelved } from './shelf.js';
import { documentsAt, isUrl, locate, readDocument } from './sources.js';

/** Fetches a web page or document as text. */
export type PageReader = (url: string, signal: AbortSignal) => Promise<Readable>;

/** What became of one file or URL. */
export type Ingested = Shelved | { source: string; status: 'failed'; error: Failure };

/** How to follow and stop an ingestion. */
export interface Ingesting {
  /** Called after each document, with how many are done and how many there are. */
  onProgress?: (progress: { item: Ingested; done: number; total: number }) => void;
  signal?: AbortSignal;
}

const UNREADABLE = { code: 'source_unreadable', hint: 'Check that it opens, or save it in another format.' };

/** Brings a collection up to date with some files, folders and URLs. */
export async function ingest(
  shelf: Shelf,
  sources: string[],
  readPage: PageReader,
  options: Ingesting,
): Promise<Ingested[]> {
  const { onProgress, signal = new AbortController().signal } = options;
  const documents = new Set((await Promise.all(sources.map((source) => expand(shelf, source)))).flat());
  const items: Ingested[] = [];
  for (const source of documents) {
    const shelving = isUrl(source) ? shelvePage(shelf, source, readPage, signal) : shelveFile(shelf, source, signal);
    const item = await shelving.catch((error): Ingested => {
      return { source: locate(source), status: 'failed', error: failureOf(error, UNREADABLE) };
    });
    signal.throwIfAborted();
    await shelf.embed();
    items.push(item);
    onProgress?.({ item, done: items.length, total: documents.size });
  }
  return items;
}

/** Fetches a page and puts it on the shelf. */
export async function shelvePage(
  shelf: Shelf,
  url: string,
  readPage: PageReader,
  signal: AbortSignal,
): Promise<Shelved> {
  const { title, text } = await readPage(url, signal);
  const source = locate(url);
  return shelf.put(source, `${title}\n${text}`, async () => ({ title: title || source, text }));
}

/** A folder stands for the documents that are in it, and for those that were. */
async function expand(shelf: Shelf, source: string): Promise<string[]> {
  if (isUrl(source)) return [source];
  const path = locate(source);
  const present = await documentsAt(path);
  return present ? [...present, ...(await shelf.sourcesIn(path))] : [path];
}

async function shelveFile(shelf: Shelf, path: string, signal: AbortSignal): Promise<Shelved> {
  if (!existsSync(path) && (await shelf.holds(path))) return shelf.remove(path);
  const bytes = await readDocument(path);
  return shelf.put(path, bytes, async () => {
    const { documentToText } = await import('../../documents/document.js');
    const { title, text } = await documentToText(bytes, { name: path }, signal);
    return { title: title || basename(path), text };
  });
}
