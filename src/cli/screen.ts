import type { Progress } from '../index.js';
import { safeLine } from './safe-text.js';

const CLEAR_LINE = '\r\x1b[2K';
const BAR_CELLS = 20;

/** Shares a terminal between streamed text on stdout, and notes and one passing status line on stderr. */
export class Screen {
  readonly #animated = process.stderr.isTTY && process.env.TERM !== 'dumb';
  #midLine = false;
  #status = '';
  #progress = { label: '', percent: -1 };

  /** Writes a piece of streamed text, which must already be safe. */
  stream(text: string): void {
    if (text === '') return;
    this.status('');
    process.stdout.write(text);
    this.#midLine = !text.endsWith('\n');
  }

  /** Ends the streamed line and clears the status, so that whatever comes next starts on a clean line. */
  settle(): void {
    this.status('');
    if (this.#midLine) this.stream('\n');
  }

  /** Writes lines to stderr, which must already be safe. */
  note(text: string): void {
    this.settle();
    process.stderr.write(`${text}\n`);
  }

  /** A note that recedes beside the answer. */
  aside(text: string): void {
    this.note(this.#dim(text));
  }

  /** Shows what is going on until the next write. It is dropped without a terminal, or in the middle of a line. */
  status(text: string): void {
    if (!this.#animated || this.#midLine || text === this.#status) return;
    this.#status = text;
    // Wrapping is off meanwhile, since only one line can be cleared.
    process.stderr.write(text === '' ? CLEAR_LINE : `${CLEAR_LINE}\x1b[?7l${this.#dim(text)}\x1b[?7h`);
  }

  /** Whether a progress bar has the status line. */
  get measuring(): boolean {
    return this.#progress.percent >= 0 && this.#progress.percent < 100;
  }

  /** Announces slow work once, then shows a bar, or a line for every quarter where there is no terminal. */
  progress({ label, bytes }: Progress): void {
    if (label !== this.#progress.label) {
      this.note(`${safeLine(label)}${bytes ? ` (${megabytes(bytes.total)})` : ''}…`);
      this.#progress = { label, percent: -1 };
    }
    if (!bytes) return;

    const before = Math.max(this.#progress.percent, 0);
    const percent = Math.floor((100 * bytes.done) / bytes.total);
    this.#progress.percent = percent;
    if (this.#animated) this.status(percent < 100 ? `${bar(percent, 100)} ${percent}%  ${megabytes(bytes.done)}` : '');
    else if (Math.floor(percent / 25) > Math.floor(before / 25)) this.note(`  ${percent}%`);
  }

  #dim(text: string): string {
    return this.#animated && process.stderr.hasColors() ? `\x1b[2m${text}\x1b[22m` : text;
  }
}

/** A progress bar. */
export function bar(done: number, total: number): string {
  return '█'.repeat(Math.floor((done * BAR_CELLS) / total)).padEnd(BAR_CELLS, '░');
}

function megabytes(bytes: number): string {
  return `${Math.ceil(bytes / 1e6)} MB`;
}
