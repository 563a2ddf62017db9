import { setImmediate as nextTurn } from 'node:timers/promises';
import { unauthorized } from './auth.js';
import { publicFailure } from './problem.js';
import type { Call } from './route.js';

/** Proxies drop a connection that is silent for long. */
const HEARTBEAT_MS = 15_000;
const NOTHING = ':\n\n';
const CHUNK_CHARS = 32_000;
const HEADERS = { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' };

/** One server-sent event. JSON has no bare line break, so its data is one line whatever it holds. */
export function frame(data: unknown, { event, id }: { event?: string; id?: number } = {}): string {
  return `${id === undefined ? '' : `id: ${id}\n`}${event ? `event: ${event}\n` : ''}data: ${JSON.stringify(data)}\n\n`;
}

/**
 * Streams frames as the reader takes them, so a slow reader holds back the source instead of filling a buffer.
 * The signal that `open` gets aborts when the reader leaves or its key is revoked.
 */
export function eventStream(
  { caller, log }: Pick<Call, 'caller' | 'log'>,
  open: (signal: AbortSignal) => AsyncGenerator<string, void>,
): Response {
  const reading = new AbortController();
  const frames = open(reading.signal);
  let heartbeat: NodeJS.Timeout;
  let cancelled = false;
  let cutOff: unknown;

  async function beat(controller: ReadableStreamDefaultController): Promise<void> {
    if (controller.desiredSize) controller.enqueue(Buffer.from(NOTHING));
    try {
      if (!(await caller.isValid())) throw unauthorized(true);
    } catch (error) {
      cutOff = error;
      reading.abort();
    }
  }

  async function next(): Promise<string | undefined> {
    try {
      const { done, value } = await frames.next();
      // A reader must not take the end of its key for the end of its task.
      if (done && cutOff) throw cutOff;
      return value ?? undefined;
    } catch (error) {
      cutOff = undefined;
      const failure = publicFailure(error);
      if (failure.code === 'internal') log.error({ err: error }, 'stream failed');
      return frame({ type: 'error', error: failure }, { event: 'error' });
    }
  }
  const nextChunk = chunker(next);

  const stream = new ReadableStream<Uint8Array>({
    start(controller): void {
      heartbeat = setInterval(beat, HEARTBEAT_MS, controller).unref();
    },
    async pull(controller): Promise<void> {
      const { text, done } = await nextChunk();
      if (cancelled) return;
      if (text !== '') controller.enqueue(Buffer.from(text));
      if (!done) return;
      clearInterval(heartbeat);
      controller.close();
    },
    cancel(): void {
      cancelled = true;
      clearInterval(heartbeat);
      reading.abort();
      frames.return().catch(() => {});
    },
  });
  return new Response(stream, { headers: HEADERS });
}

/** Joins the frames of one turn of the event loop into one write. The first chunk comes at once, for the headers' sake. */
function chunker(next: () => Promise<string | undefined>): () => Promise<{ text: string; done: boolean }> {
  let coming = next();
  let opening: string | undefined = NOTHING;
  return async (): Promise<{ text: string; done: boolean }> => {
    let text = opening ?? '';
    let turnEnd = opening === undefined ? undefined : nextTurn(null);
    opening = undefined;
    while (text.length < CHUNK_CHARS) {
      const piece = await (turnEnd ? Promise.race([coming, turnEnd]) : coming);
      if (typeof piece !== 'string') return { text, done: piece === undefined };
      text += piece;
      coming = next();
      turnEnd ??= nextTurn(null);
    }
    return { text, done: false };
  };
}
