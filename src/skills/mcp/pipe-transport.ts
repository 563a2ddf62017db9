import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { messageOf } from '../../base/error.js';
import { tail } from '../../base/text.js';
import { within } from '../../base/within.js';
import type { Child } from '../../sandbox/launcher.js';

const MOST_MESSAGE_BYTES = 64 * 2 ** 20;
const TAIL_LENGTH = 1000;
/** How long a server has to leave by itself once its input is closed. */
const LEAVING_MS = 1000;

/** MCP on the pipes of a program. The SDK's own cannot use a sandbox, and ends only the program that it started. */
export class PipeTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of what the server has written there. With `pid`, it is also how the SDK knows a transport for stdio. */
  stderr = '';
  readonly pid = null;
  /** It ended without being asked to. */
  hasQuit = false;
  readonly #child: Child;
  readonly #buffer = new ReadBuffer({ maxBufferSize: MOST_MESSAGE_BYTES });
  #closing: Promise<void> | undefined;

  constructor(child: Child) {
    this.#child = child;
    child.stderr.setEncoding('utf8').on('data', (text: string) => this.#note(text));
  }

  async start(): Promise<void> {
    this.#child.stdout.on('data', (chunk: Buffer) => this.#read(chunk));
    this.#child.ended.then(({ exitCode, stopped }) => {
      this.hasQuit = !this.#closing;
      if (this.hasQuit) this.#note(stopped?.message ?? `(exit code ${exitCode})`);
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child.stdin.write(serializeMessage(message));
  }

  close(): Promise<void> {
    this.#closing ??= this.#end();
    return this.#closing;
  }

  async #end(): Promise<void> {
    this.#child.stdin.end();
    await within(LEAVING_MS, this.#child.ended);
    this.#child.stop();
    await this.#child.ended;
  }

  #read(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch (error) {
      this.#note(messageOf(error));
      this.#child.stop();
    }
    for (;;) {
      try {
        const message = this.#buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (error) {
        // Servers log to stdout, and a line that is not a message harms nothing.
        this.onerror?.(error as Error);
      }
    }
  }

  #note(text: string): void {
    this.stderr = tail(this.stderr + text, TAIL_LENGTH);
  }
}
