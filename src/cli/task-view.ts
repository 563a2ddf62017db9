import { excerpt } from '../base/text.js';
import type { Json, TaskEvent } from '../index.js';
import { callText, finishedCallText } from './format.js';
import { safeLine, safeText } from './safe-text.js';
import type { Screen } from './screen.js';

const TICK_MS = 1000;

/** Shows a task's events as they happen: its text, a line for each call, and what it is busy with in between. */
export class TaskView {
  readonly #screen: Screen;
  readonly #streams: boolean;
  readonly #calls = new Map<string, { name: string; args: Json }>();
  /** Replies by path, oldest first. Only the oldest is streamed, so that parallel branches do not mix their words. */
  readonly #replies = new Map<string, { unshown: string; finished: boolean }>();
  #streamed = '';
  #busySince = Date.now();

  constructor(screen: Screen, streams: boolean) {
    this.#screen = screen;
    this.#streams = streams;
  }

  /** Shows events until they end, and gives the `seq` of the last stored one, if any. */
  async watch(events: AsyncIterable<TaskEvent>): Promise<number | undefined> {
    const ticker = setInterval(() => this.#showBusy(), TICK_MS);
    let seq: number | undefined;
    try {
      for await (const event of events) {
        this.#busySince = Date.now();
        this.#show(event);
        if ('seq' in event) seq = event.seq;
      }
      return seq;
    } finally {
      clearInterval(ticker);
      this.#screen.settle();
    }
  }

  /** Whether an output is what was streamed last, so that printing it would repeat it. */
  hasShown(output: Json): boolean {
    return typeof output === 'string' && this.#streamed.trimEnd().endsWith(output.trim());
  }

  #show(event: TaskEvent): void {
    switch (event.type) {
      case 'text.delta':
        if (this.#streams) this.#addText(event.path, event.text);
        break;
      case 'text.withdrawn':
        if (this.#replies.delete(event.path)) this.#screen.aside('(That reply was withdrawn. It starts again.)');
        break;
      case 'model.finished':
        this.#finishReply(event.path);
        break;
      case 'agent.started':
        this.#screen.aside(safeLine(`→ ${event.agent} (${event.path})`));
        break;
      case 'anomaly.found':
        this.#screen.aside(safeLine(`⚠ ${event.message}`));
        break;
      case 'tool.started':
        this.#calls.set(event.path, event);
        break;
      case 'model.retried':
        this.#screen.aside(`↻ ${safeLine(excerpt(event.error.message, 200))} ${retryText(event.waitMs)}`);
        break;
      case 'tool.retried':
        this.#screen.aside(`↻ ${safeLine(`${event.name}: ${excerpt(event.error.message, 200)}`)} Trying again.`);
        break;
      case 'tool.finished':
        this.#screen.aside(finishedCallText(event, this.#calls.get(event.path)?.args));
        this.#calls.delete(event.path);
        break;
    }
  }

  #addText(path: string, text: string): void {
    const reply = this.#replies.getOrInsertComputed(path, () => ({ unshown: '', finished: false }));
    reply.unshown += text;
    this.#flush();
  }

  #finishReply(path: string): void {
    const reply = this.#replies.get(path);
    if (reply) reply.finished = true;
    this.#flush();
  }

  #flush(): void {
    for (const [path, reply] of this.#replies) {
      this.#screen.stream(safeText(reply.unshown));
      this.#streamed += reply.unshown;
      reply.unshown = '';
      if (!reply.finished) return;
      this.#screen.settle();
      this.#replies.delete(path);
    }
  }

  #showBusy(): void {
    if (this.#screen.measuring) this.#busySince = Date.now();
    const seconds = Math.floor((Date.now() - this.#busySince) / 1000);
    const [call] = this.#calls.values();
    if (seconds > 0) this.#screen.status(`${seconds} s  ${call ? callText(call.name, call.args) : 'Working'}…`);
  }
}

function retryText(waitMs: number | undefined): string {
  return waitMs === undefined ? 'Trying the next model.' : `Trying again in ${Math.ceil(waitMs / 1000)} s.`;
}
