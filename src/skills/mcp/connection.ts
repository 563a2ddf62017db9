import { createRequire } from 'node:module';
import {
  type CallToolResult,
  Client,
  type Tool as Definition,
  InsufficientScopeError,
  ProtocolError,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Transport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { type Failure, messageOf, ReachError } from '../../base/error.js';
import type { JsonObject } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import { within } from '../../base/within.js';
import type { Child } from '../../sandbox/launcher.js';
import { withOutput } from '../../tools/code/stopped.js';
import type { ServerHost } from './host.js';
import { httpTransport } from './http.js';
import { PipeTransport } from './pipe-transport.js';
import { spawnServer } from './spawn.js';

/** What a connection tells its owner. */
export interface Listener {
  onToolsChanged(): void;
  onClosed(): void;
}

/** What a failed call says of whether it ran. */
export type Fate = 'answered' | 'unsent' | 'expired' | 'unknown';

const { version } = createRequire(import.meta.url)('../../../package.json');
/** A server that is slow to start, as on its first download, gets this many times as long as tasks wait for it. */
const PATIENCE = 4;
const MOST_PAGES = 1000;
const FAREWELL_MS = 1000;
const NEVER_MS = 2 ** 31 - 1;
const SILENT = { debug(): void {}, info(): void {}, warn(): void {}, error(): void {} };

/** The SDK's own schema would refuse the whole list for one bad tool. */
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

/** One connection to a server, from its start to its end. */
export class Connection {
  readonly #host: ServerHost;
  readonly #client: Client;
  readonly #timeout: number;
  #transport: Transport | undefined;

  constructor(host: ServerHost, listener: Listener) {
    const { startSeconds, acceptDefaults, command } = host.config;
    this.#host = host;
    this.#timeout = startSeconds * 1000 * PATIENCE;
    this.#client = new Client(
      { name: 'agent-reach', version },
      {
        // On stdio, an older server may meet the newer greeting with silence.
        versionNegotiation: { mode: 'auto', probe: command ? { timeoutMs: startSeconds * 500 } : {} },
        capabilities: acceptDefaults ? { elicitation: { form: { applyDefaults: true } } } : {},
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: listener.onToolsChanged } },
        logger: SILENT,
      },
    );
    this.#client.onclose = listener.onClosed;
    if (acceptDefaults) this.#client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: {} }));
  }

  /** The version of the protocol that both sides speak. */
  get protocol(): string | undefined {
    return this.#client.getNegotiatedProtocolVersion();
  }

  async open(signal: AbortSignal): Promise<void> {
    try {
      await this.#connect(signal);
    } catch (error) {
      // Some older servers quit at a greeting that they do not know.
      if (!(this.#transport instanceof PipeTransport && this.#transport.hasQuit)) throw error;
      this.#client.setVersionNegotiation({ mode: 'legacy' });
      await this.#connect(signal);
    }
  }

  /** Every page of the server's tools, as it sent them. */
  async listTools(): Promise<unknown[]> {
    if (!this.#client.getServerCapabilities()?.tools) return [];
    const tools: unknown[] = [];
    const seen = new Set<string | undefined>();
    for (let cursor: string | undefined; !seen.has(cursor);) {
      if (seen.add(cursor).size > MOST_PAGES) throw new Error(`its list of tools has more than ${MOST_PAGES} pages`);
      const request = { method: 'tools/list', params: { cursor } };
      const page = await this.#client.request(request, pageSchema, { timeout: this.#timeout });
      tools.push(...page.tools);
      cursor = page.nextCursor || undefined;
    }
    return tools;
  }

  /** When `signal` aborts, the server is told to stop. */
  call(tool: Definition, args: JsonObject, signal: AbortSignal): Promise<CallToolResult> {
    const options = { signal, timeout: NEVER_MS, toolDefinition: tool };
    return this.#client.callTool({ name: tool.name, arguments: args }, options);
  }

  fateOf(error: unknown): Fate {
    if (error instanceof ProtocolError || needsLogin(error)) return 'answered';
    if (error instanceof SdkHttpError && error.data.status < 500) {
      // The protocol says 404 for a session that is gone, and many servers say 400.
      const isGone = error.data.status === 404 || (error.data.status === 400 && /session/i.test(error.message));
      return isGone && this.#transport?.sessionId ? 'expired' : 'answered';
    }
    return Object(Object(error).cause).code === 'ECONNREFUSED' ? 'unsent' : 'unknown';
  }

  /** An error as its reader needs it: with the server's name, and its last words if it has stopped. */
  failureOf(error: unknown): Failure {
    const { name, redact } = this.#host;
    if (needsLogin(error)) {
      const hint = `The operator runs \`reach tools login ${name}\`, or corrects its \`headers\` or \`oauth\`.`;
      return { code: 'mcp_login_required', message: `The MCP server ${name} needs a login.`, hint };
    }
    const { cause } = Object(error);
    const reason = excerpt(messageOf(error) + (cause instanceof Error ? ` (${cause.message})` : ''), 500);
    const hint =
      error instanceof ReachError ? error.hint : `The operator checks \`mcpServers.${name}\` and the server.`;
    const failure = { code: 'mcp_failed', message: `The MCP server ${name} failed: ${reason}`, hint };
    const hasOutput = this.#transport instanceof PipeTransport && !(error instanceof ProtocolError);
    const { message } = hasOutput ? withOutput(failure, (this.#transport as PipeTransport).stderr) : failure;
    return { ...failure, message: redact(message) };
  }

  /** Resolves once nothing of a server that was started here is left. */
  async close(): Promise<void> {
    const transport = this.#transport;
    this.#client.onclose = undefined;
    if (transport instanceof StreamableHTTPClientTransport) {
      // A server that misses this lets the session expire.
      await within(FAREWELL_MS, transport.terminateSession()).catch(() => {});
    }
    await Promise.all([this.#client.close(), transport?.close()]);
  }

  async #connect(signal: AbortSignal): Promise<void> {
    const host = this.#host;
    signal.throwIfAborted();
    this.#transport = host.config.url ? httpTransport(host) : new PipeTransport(await startProgram(host));
    signal.throwIfAborted();
    await this.#client.connect(this.#transport, { timeout: this.#timeout, signal });
  }
}

function needsLogin(error: unknown): boolean {
  const isRefused = error instanceof SdkHttpError && error.data.status === 401;
  return isRefused || error instanceof UnauthorizedError || error instanceof InsufficientScopeError;
}

function startProgram({ config, sandboxes, workspace, pathOf }: ServerHost): Promise<Child> {
  const { command = '', args, env, cwd, sandbox } = config;
  if (!sandbox) return spawnServer(config, pathOf(cwd ?? '.'));
  const folder = cwd && pathOf(cwd);
  const readOnly = [...sandbox.readOnly.map(pathOf), ...(folder ? [folder] : [])];
  const client = { user: 'local', workspace, signal: new AbortController().signal };
  return sandboxes.start({ ...sandbox, command, args, env, readOnly, folder }, client);
}
