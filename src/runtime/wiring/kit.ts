import type { Catalogue } from '../../agent/tool-search.js';
import { fits } from '../../gate/pattern.js';
import type { Tool } from '../../gate/tool.js';
import type { Embeddings } from '../../memory/embedders/embeddings.js';
import type { SearchIndex } from '../../memory/retrieval/search-index.js';
import { type Bundle, GUIDES, toolName } from '../../skills/bundle.js';

/** What every kit of a runtime has. */
export interface Stock {
  /** The built-in tools and the program's own. */
  fixed: ReadonlyMap<string, Tool>;
  builtIn: ReadonlySet<Tool>;
  /** How many other tools a model is shown at most. */
  threshold: number;
  embeddings(): Promise<Embeddings | undefined>;
}

/** Every tool that a runtime has at one moment. It never changes, so a task that holds one keeps what it began with. */
export class Kit implements Catalogue {
  readonly tools: ReadonlyMap<string, Tool>;
  /** Those of `tools` that skills and servers bring. */
  readonly brought: Tool[];
  readonly bundles: readonly Bundle[];
  /** Says which versions of the skills these are. */
  readonly skills: string | undefined;
  readonly #stock: Stock;
  #index: Promise<SearchIndex<Tool>> | undefined;

  constructor(stock: Stock, bundles: readonly Bundle[] = [], skills?: string) {
    this.brought = bundles.flatMap(({ tools }) => tools).filter(({ name }) => !stock.fixed.has(name));
    this.tools = new Map([...stock.fixed, ...this.brought.map((tool) => [tool.name, tool] as const)]);
    this.bundles = bundles;
    this.skills = skills;
    this.#stock = stock;
  }

  /** What an entry of an agent's `tools` stands for: a tool, a skill, a server or a pattern. Nothing if it is unknown. */
  select(entry: string): Tool[] | undefined {
    const tool = this.tools.get(entry);
    if (tool) return [tool];
    if (entry.includes('*')) return [...this.tools.values()].filter(({ name }) => fits(entry, name));
    if (this.bundles.some(({ name }) => name === entry)) return this.#bundled(entry);
    const isDown = ({ name, tools }: Bundle): boolean =>
      tools.length === 0 && (entry.startsWith(toolName(name, '')) || entry === toolName(GUIDES, name));
    return this.bundles.some(isDown) ? [] : undefined;
  }

  /** What a runtime must have to take up a task with these tools. Skills are left out: they come and go. */
  needs(tools: readonly Tool[]): string[] {
    const fixed = tools.filter(({ name }) => this.#stock.fixed.has(name));
    const held = new Set(tools);
    const servers = this.bundles.filter((each) => each.kind === 'server' && each.tools.some((tool) => held.has(tool)));
    return [...fixed, ...servers].map(({ name }) => name);
  }

  /** Whether something that `needs` gave is here. */
  meets(need: string): boolean {
    return this.tools.has(need) || this.bundles.some(({ name, tools }) => name === need && tools.length > 0);
  }

  /** Skills' instructions are counted apart, so that many tools do not hide a few skills. Built-in tools always show. */
  hidden(tools: readonly Tool[]): Tool[] {
    const { builtIn, threshold } = this.#stock;
    const isGuide = ({ name }: Tool): boolean => name.startsWith(toolName(GUIDES, ''));
    const others = tools.filter((tool) => !builtIn.has(tool) && !isGuide(tool));
    return [tools.filter(isGuide), others].filter((group) => group.length > threshold).flat();
  }

  async search(query: string, limit: number, accept?: (tool: Tool) => boolean): Promise<Tool[]> {
    this.#index ??= Promise.all([import('../../skills/search.js'), this.#stock.embeddings()]).then(
      ([{ indexTools }, embeddings]) => indexTools(this.tools.values(), embeddings),
    );
    return (await (await this.#index).search(query, limit, accept)).map(({ item }) => item);
  }

  #bundled(name: string): Tool[] {
    const names = new Set([name]);
    const tools: Tool[] = [];
    for (const each of names) {
      for (const { name: own, kind, tools: brought, requires = [] } of this.bundles) {
        // A skill can bring other skills along, but never a server.
        if (own !== each || (kind === 'server' && each !== name)) continue;
        tools.push(...brought.map((tool) => this.tools.get(tool.name) as Tool));
        for (const required of requires) names.add(required);
      }
    }
    return tools;
  }
}
