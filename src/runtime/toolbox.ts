import { ReachError } from '../base/error.js';
import type { Tool } from '../gate/tool.js';

/** Every tool that a runtime has, by name. Having a tool grants it to nobody. */
export class Toolbox {
  readonly #tools = new Map<string, Tool>();

  /** A program's own tool takes the place of a built-in one of the same name. Two of its own may not share one. */
  constructor(builtIn: readonly Tool[], own: readonly Tool[]) {
    for (const tool of own) {
      if ((this.#tools.get(tool.name) ?? tool) !== tool) throw nameClash(tool.name);
      this.#tools.set(tool.name, tool);
    }
    for (const tool of builtIn) if (!this.#tools.has(tool.name)) this.#tools.set(tool.name, tool);
  }

  get tools(): ReadonlyMap<string, Tool> {
    return this.#tools;
  }
}

function nameClash(name: string): ReachError {
  const message = `Two different tools are named "${name}".`;
  return new ReachError({ code: 'invalid_config', message, hint: 'Rename one of them.' });
}
