import { availableParallelism } from 'node:os';
import { Tinypool } from 'tinypool';
import { ReachError } from '../base/error.js';
import { decodeText, notText } from './decode.js';
import { type Format, formatOf, type Source } from './format.js';
import type { Metadata } from './html/metadata.js';
import type { Obstacle } from './html/obstacle.js';
import type { Job, Outcome } from './worker.js';

/** A document as a model can read it. */
export interface Document extends Metadata, Obstacle {
  format: Exclude<Format, 'binary'>;
  /** Markdown for a page (its main content) or a Word file; otherwise plain text. */
  text: string;
}

const MAX_HEAP_MB = 1024;

/** Shared by the process. Threads start when needed, end when idle and never keep it alive. */
let pool: Tinypool | undefined;

/**
 * Reads HTML, PDF, DOCX or plain text. All but plain text are converted in a worker thread, which `signal` ends.
 * Throws a `ReachError` for anything else, and for a document that cannot be read.
 */
export async function documentToText(bytes: Uint8Array, source: Source, signal?: AbortSignal): Promise<Document> {
  const format = formatOf(bytes, source);
  if (format === 'binary') throw notText(bytes, source);
  if (format === 'text') return { format, title: '', text: decodeText(bytes, source) };
  const outcome = await inWorker({ ...source, bytes, format }, signal);
  if ('failure' in outcome) throw new ReachError(outcome.failure);
  return outcome.document;
}

async function inWorker(job: Job, signal: AbortSignal | undefined): Promise<Outcome> {
  pool ??= new Tinypool({
    filename: new URL('./worker.js', import.meta.url).href,
    minThreads: 0,
    // At least two, so that one huge document does not hold up the rest.
    maxThreads: Math.min(Math.max(availableParallelism() - 1, 2), 4),
    idleTimeout: 30_000,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  });
  try {
    return await pool.run(job, { signal });
  } catch (error) {
    signal?.throwIfAborted();
    if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    const message = `Reading the document takes more than ${MAX_HEAP_MB} MB of memory.`;
    return { failure: { code: 'document_too_large', message, hint: 'Split it, or use another source.' } };
  }
}
