import { addAbortListener } from 'node:events';
import { availableParallelism } from 'node:os';
import { Tinypool } from 'tinypool';
import { guardedSecrets } from '../base/cut.js';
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

const MAX_MEMORY_MB = 1024;
const WATCH_MS = 50;
/** At least two, so that one huge document does not hold up the rest. */
const THREADS = Math.min(Math.max(availableParallelism() - 1, 2), 4);
const TOO_LARGE = {
  code: 'document_too_large',
  message: `Reading the document takes more than ${MAX_MEMORY_MB} MB of memory.`,
  hint: 'Split it, or use another source.',
};

/** Shared by the process. Threads start when needed, end when idle and never keep it alive. */
let pool: Tinypool | undefined;
let converting = 0;

/**
 * Reads HTML, PDF, DOCX or plain text. All but plain text are converted in a worker thread, which `signal` ends.
 * Throws a `ReachError` for anything else, and for a document that cannot be read.
 */
export async function documentToText(bytes: Uint8Array, source: Source, signal?: AbortSignal): Promise<Document> {
  const format = formatOf(bytes, source);
  if (format === 'binary') throw notText(bytes, source);
  if (format === 'text') return { format, title: '', text: decodeText(bytes, source) };
  const outcome = await inWorker({ ...source, bytes, format, secrets: guardedSecrets() }, signal);
  if ('failure' in outcome) throw new ReachError(outcome.failure);
  return outcome.document;
}

async function inWorker(job: Job, signal: AbortSignal | undefined): Promise<Outcome> {
  pool ??= new Tinypool({
    filename: new URL('./worker.js', import.meta.url).href,
    minThreads: 0,
    maxThreads: THREADS,
    idleTimeout: 30_000,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: MAX_MEMORY_MB },
  });
  const ending = new AbortController();
  using _link = signal && addAbortListener(signal, () => ending.abort());
  using _watch = job.format === 'html' ? undefined : watchMemory(() => ending.abort());
  converting++;
  try {
    return await pool.run(job, { signal: ending.signal });
  } catch (error) {
    signal?.throwIfAborted();
    if (!ending.signal.aborted && (error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    return { failure: TOO_LARGE };
  } finally {
    converting--;
  }
}

/**
 * A few kilobytes of PDF or DOCX can unpack to gigabytes of buffers, which a thread's limit does not count.
 * Those show only in the size of the whole process, so each thread at work is allowed its share of the growth.
 */
function watchMemory(onExcess: () => void): NodeJS.Timeout {
  const before = process.memoryUsage.rss();
  return setInterval(() => {
    const grownMb = (process.memoryUsage.rss() - before) / 2 ** 20;
    if (grownMb > MAX_MEMORY_MB * Math.min(converting, THREADS)) onExcess();
  }, WATCH_MS);
}
