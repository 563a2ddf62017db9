import { ReachError } from '../../base/error.js';
import type { Tool } from '../../gate/tool.js';
import { Extensions } from './extensions.js';
import { Kit, type Stock } from './kit.js';
import type { Parts } from './parts.js';

const EARLIER_KITS = 8;

/** Every tool that a runtime has, as skills and servers come and go. Having a tool grants it to nobody. */
export class Toolbox {
  readonly extensions: Extensions;
  /** As of the last `refresh`. */
  current: Kit;
  readonly #stock: Stock;
  readonly #earlier = new Map<string, Kit>();

  /** A program's own tool takes the place of a built-in one of the same name. Two of its own may not share one. */
  constructor(parts: Parts, builtIn: readonly Tool[], own: readonly Tool[]) {
    const fixed = new Map<string, Tool>();
    for (const tool of own) {
      if ((fixed.get(tool.name) ?? tool) !== tool) throw nameClash(tool.name);
      fixed.set(tool.name, tool);
    }
    for (const tool of builtIn) if (!fixed.has(tool.name)) fixed.set(tool.name, tool);

    const { threshold } = parts.config.toolSearch;
    const embeddings: Stock['embeddings'] = () => parts.memory.embeddings();
    this.#stock = { fixed, builtIn: new Set(builtIn), threshold, embeddings };
    this.current = new Kit(this.#stock);
    this.extensions = new Extensions(parts);
  }

  get tools(): ReadonlyMap<string, Tool> {
    return this.current.tools;
  }

  /**
   * The tools as they are now. Only the servers that `wanted` could name are started, where it is given.
   * With `skills`, the skills are the versions that an earlier kit had.
   */
  async refresh(wanted?: readonly string[], skills?: string): Promise<Kit> {
    if (this.extensions.isEmpty) return this.current;
    // A task that names only fixed tools neither waits for nor pays for the rest.
    const open = wanted?.filter((entry) => !this.#stock.fixed.has(entry));
    if (open?.length === 0) return this.current;
    await this.extensions.refresh(open);

    const { id, bundles } = this.extensions.loaded();
    const known = this.current.bundles;
    if (
      id !== this.current.skills ||
      bundles.length !== known.length ||
      bundles.some((each, at) => each !== known[at])
    ) {
      this.current = new Kit(this.#stock, bundles, id);
      this.#earlier.clear();
    }
    return skills === undefined || skills === id ? this.current : this.#earlierKit(skills);
  }

  #earlierKit(skills: string): Kit {
    if (this.#earlier.size > EARLIER_KITS) this.#earlier.clear();
    return this.#earlier.getOrInsertComputed(
      skills,
      () => new Kit(this.#stock, this.extensions.loaded(skills).bundles, skills),
    );
  }
}

function nameClash(name: string): ReachError {
  const message = `Two different tools are named "${name}".`;
  return new ReachError({ code: 'invalid_config', message, hint: 'Rename one of them.' });
}
