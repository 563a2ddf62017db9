import type { CallToolResult, Tool as Definition } from '@modelcontextprotocol/client';
import { type Failure, ReachError } from '../../base/error.js';
import type { JsonObject } from '../../base/json.js';
import { backoffMs } from '../../base/sleep.js';
import { within } from '../../base/within.js';
import { toolFailure } from '../../gate/tool.js';
import type { Bundle } from '../bundle.js';
import { Connection } from './connection.js';
import type { ServerHost } from './host.js';
import { type How, toolsOf } from './tools.js';

/** An MCP server, as `reach.tools.servers` gives it. */
export interface ServerInfo {
  name: string;
  status: 'ready' | 'starting' | 'failed';
  protocol?: string;
  tools: string[];
  warnings: string[];
  failure?: Failure;
}

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;
/** Over HTTP, word of a change can be lost, or never be sent. */
const FRESH_MS = 300_000;
const MAY_HAVE_RUN = { code: 'outcome_unknown', hint: 'It may have had its effect. Do not repeat it.' };

/** A server's tools, which outlast any one connection to it. */
export class McpServer {
  bundle: Bundle;
  readonly #host: ServerHost;
  readonly #closing = new AbortController();
  /** All that are not yet closed, since one that is being replaced may still hold a process. */
  readonly #connections = new Set<Connection>();
  #current: { connection: Connection; opened: Promise<Connection> } | undefined;
  /** The work that will bring the list of tools up to date, and until when tasks wait for it. */
  #update: { done: Promise<void>; until: number } | undefined;
  #isStale = true;
  #listed: string | undefined;
  #listedAt = 0;
  #protocol: string | undefined;
  #warnings: string[] = [];
  #failure: Failure | undefined;
  #failures = 0;
  #retryAt = 0;

  constructor(host: ServerHost) {
    this.#host = host;
    this.bundle = { name: host.name, kind: 'server', tools: [] };
  }

  get info(): ServerInfo {
    const status = this.#failure ? 'failed' : this.#listed === undefined ? 'starting' : 'ready';
    const tools = this.bundle.tools.map(({ name }) => name);
    const { name } = this.#host;
    return { name, status, protocol: this.#protocol, tools, warnings: this.#warnings, failure: this.#failure };
  }

  /** Brings the tools up to date. A server that has failed is tried again in the background, unless it is `urgent`. */
  async refresh(urgent = false): Promise<void> {
    const patienceMs = this.#host.config.startSeconds * 1000;
    if (this.#host.config.url && Date.now() - this.#listedAt > FRESH_MS) this.#isStale = true;
    if (this.#isStale && !this.#update && (urgent || Date.now() >= this.#retryAt)) {
      const done = this.#list().finally(() => {
        this.#update = undefined;
      });
      this.#update = { done, until: this.#failure ? 0 : Date.now() + patienceMs };
    }
    if (!this.#update) return;
    const leftMs = urgent && this.#failure ? patienceMs : this.#update.until - Date.now();
    if (leftMs > 0) await within(leftMs, this.#update.done);
  }

  /** Has a person log in, and connects anew as them. */
  async logIn(open: (url: string) => unknown): Promise<void> {
    const { name, config } = this.#host;
    if (!config.url || config.oauth.grant !== 'authorization_code') {
      const hint = 'A server on stdio takes its keys from `env`, and `client_credentials` needs no person.';
      throw new ReachError({ code: 'invalid_request', message: `There is no login to ${name}.`, hint });
    }
    // A refusal says where to log in and what to ask for.
    await this.refresh(true);
    const { logIn } = await import('./login.js');
    await logIn(this.#host, open, this.#closing.signal);
    if (this.#current) await this.#drop(this.#current.connection);
    await this.refresh(true);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#connections].map((connection) => this.#drop(connection)));
    await Promise.allSettled([this.#update?.done, this.#current?.opened]);
  }

  async #list(isSecondTry = false): Promise<void> {
    const { connection, opened } = this.#connect();
    try {
      await opened;
      this.#isStale = false;
      await this.#take(await connection.listTools());
      // Many servers add tools just as they start. One that never stops is caught up with before the next task.
      if (this.#isStale && this.#current?.connection === connection) await this.#take(await connection.listTools());
      this.#listedAt = Date.now();
      this.#protocol = connection.protocol;
      this.#failure = undefined;
      this.#failures = 0;
    } catch (error) {
      const isExpired = connection.fateOf(error) === 'expired' && !isSecondTry;
      if (!isExpired) this.#fail(error instanceof ReachError ? error : connection.failureOf(error));
      await this.#drop(connection);
      if (isExpired) await this.#list(true);
    }
  }

  async #take(definitions: unknown[]): Promise<void> {
    const listed = JSON.stringify(definitions);
    if (listed === this.#listed) return;
    const { tools, warnings } = await toolsOf(definitions, this.#host, (...call) => this.#call(...call));
    this.#listed = listed;
    this.#warnings = warnings;
    this.bundle = { ...this.bundle, tools };
    for (const message of warnings) this.#host.warn({ code: 'invalid_schema', message, hint: '' });
  }

  #fail({ code, message, hint }: Failure): void {
    const isNews = !this.#failure && !this.#closing.signal.aborted;
    this.#failure = { code, message, hint };
    this.#isStale = true;
    this.#retryAt = Date.now() + Math.min(backoffMs(this.#failures++, FIRST_RETRY_MS), LONGEST_RETRY_MS);
    if (isNews) this.#host.warn(this.#failure);
  }

  async #call(tool: Definition, args: JsonObject, how: How, isSecondTry = false): Promise<CallToolResult> {
    const { connection, opened } = this.#connect();
    await opened.catch((failure: ReachError) => {
      throw toolFailure(failure.code === 'mcp_failed' ? 'retryable' : 'fatal', failure);
    });
    try {
      return await connection.call(tool, args, how.signal);
    } catch (error) {
      how.signal.throwIfAborted();
      const fate = connection.fateOf(error);
      if (fate === 'expired') await this.#drop(connection);
      // The server turned the call away unread, so it can be sent in a new session.
      if (fate === 'expired' && !isSecondTry) return this.#call(tool, args, how, true);
      const failure = connection.failureOf(error);
      if (fate === 'answered') throw toolFailure('fatal', failure);
      if (fate === 'unknown' && !how.isRepeatable) throw toolFailure('fatal', { ...failure, ...MAY_HAVE_RUN });
      throw toolFailure('retryable', failure);
    }
  }

  #connect(): { connection: Connection; opened: Promise<Connection> } {
    if (this.#current) return this.#current;
    let isOpen = false;
    const connection: Connection = new Connection(this.#host, {
      onToolsChanged: (): void => {
        this.#isStale = true;
      },
      onClosed: (): void => void (isOpen && this.#drop(connection)),
    });
    const opened = connection.open(this.#closing.signal).then(
      () => {
        isOpen = true;
        return connection;
      },
      async (error) => {
        await connection.close();
        await this.#drop(connection);
        throw new ReachError(connection.failureOf(error));
      },
    );
    this.#connections.add(connection);
    this.#current = { connection, opened };
    return this.#current;
  }

  /** The next use connects anew, and the server may have other tools by then. */
  async #drop(connection: Connection): Promise<void> {
    if (this.#current?.connection === connection) {
      this.#current = undefined;
      this.#isStale = true;
    }
    await connection.close();
    this.#connections.delete(connection);
  }
}
