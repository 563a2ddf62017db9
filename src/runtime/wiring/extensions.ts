import { existsSync } from 'node:fs';
import type { z } from 'zod';
import { type Failure, ReachError, runtimeClosed } from '../../base/error.js';
import { didYouMean } from '../../base/nearest.js';
import { warn } from '../../base/warn.js';
import { configPath } from '../../config/folders.js';
import type { ToolResult } from '../../journal/tool-result.js';
import { type Bundle, toolName } from '../../skills/bundle.js';
import type { McpServerConfig } from '../../skills/config.js';
import type { Library, SkillSet } from '../../skills/folders/library.js';
import type { McpServer } from '../../skills/mcp/server.js';
import { callDirectly } from '../api/tools.js';
import type { Parts } from './parts.js';

/** Joins skills and MCP servers to the runtime. Their code loads only once there is one, and a task could use it. */
export class Extensions {
  readonly #parts: Parts;
  readonly #configs: Map<string, McpServerConfig>;
  readonly #servers = new Map<string, McpServer>();
  /** A server that is disabled or not yet started can be named, and brings nothing. */
  readonly #idle: Bundle[];
  #library: Library | undefined;
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#idle = Object.keys(parts.config.mcpServers).map((name) => ({ name, kind: 'server', tools: [] }));
    this.#configs = new Map(Object.entries(parts.config.mcpServers).filter(([, { disabled }]) => !disabled));
  }

  /** There is no server and no folder of skills. */
  get isEmpty(): boolean {
    return this.#idle.length === 0 && !this.#hasSkills();
  }

  get serverNames(): string[] {
    return [...this.#configs.keys()];
  }

  /** Catches up with the skills, and with the servers that `wanted` could name, or all of them. */
  async refresh(wanted?: readonly string[]): Promise<void> {
    const names = this.serverNames.filter((name) => wanted?.some((entry) => couldName(entry, name)) ?? true);
    const servers = names.map(async (name) => (await this.server(name)).refresh());
    await Promise.all([this.library().then((library) => library?.refresh()), ...servers]);
  }

  /** What they bring now, or with the skills of an earlier `id`. */
  loaded(id?: string): SkillSet {
    const skills = (id === undefined ? this.#library?.current : this.#library?.at(id)) ?? { bundles: [] };
    const servers = this.#idle.map((idle) => this.#servers.get(idle.name)?.bundle ?? idle);
    return { id: skills.id, bundles: [...skills.bundles, ...servers] };
  }

  async library(): Promise<Library | undefined> {
    if (this.#library || !this.#hasSkills()) return this.#library;
    const { Library } = await import('../../skills/folders/library.js');
    if (this.#closed) throw runtimeClosed();
    const parts = this.#parts;
    const { config, folders, sandboxes } = parts;
    const roots = config.skills.map(({ path, trust }) => ({ path: configPath(config, path), trust }));
    this.#library ??= new Library(roots, folders.data, {
      sandboxes,
      secrets: config.secrets,
      servers: Object.keys(config.mcpServers),
      networkOf: parts.networkOf.bind(parts),
      call: (name, args): Promise<ToolResult> => callDirectly(parts, name, args, {}),
      readYaml,
      warn: warnOf,
    });
    return this.#library;
  }

  async server(name: string): Promise<McpServer> {
    const known = this.#servers.get(name);
    if (known) return known;
    const config = this.#configs.get(name);
    if (!config) {
      const message = `There is no MCP server "${name}".`;
      throw new ReachError({ code: 'invalid_request', message, hint: didYouMean(name, this.serverNames) });
    }
    const { McpServer } = await import('../../skills/mcp/server.js');
    if (this.#closed) throw runtimeClosed();
    const { sandboxes, network, secrets, folders } = this.#parts;
    const pathOf = (path: string): string => configPath(this.#parts.config, path);
    const redact = (text: string): string => secrets.redact(text);
    const host = { ...folders, name, config, sandboxes, network, pathOf, redact, warn: warnOf };
    return this.#servers.getOrInsertComputed(name, () => new McpServer(host));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#library, ...this.#servers.values()].map((each) => each?.close()));
  }

  #hasSkills(): boolean {
    return this.#library !== undefined || this.#parts.folders.skills.some((folder) => existsSync(folder));
  }
}

function couldName(entry: string, server: string): boolean {
  const prefix = toolName(server, '');
  const [start = '', ...rest] = entry.split('*');
  return entry === server || start.startsWith(prefix) || (rest.length > 0 && prefix.startsWith(start));
}

async function readYaml<S extends z.ZodType>(file: string, schema: S): Promise<z.output<S>> {
  const { YamlFile } = await import('../../config/yaml-file.js');
  return schema.parse((await YamlFile.read(file)).valid(schema));
}

function warnOf({ code, message, hint }: Failure): void {
  warn(code, `${message} ${hint}`.trim());
}
