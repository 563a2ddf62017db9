import { checkerOf } from '../gate/schema.js';
import type { Schema, Tool } from '../gate/tool.js';

/** The tools that one skill or MCP server brings. One that has failed brings none, but can still be named. */
export interface Bundle {
  name: string;
  kind: 'skill' | 'server';
  tools: readonly Tool[];
  /** The skills that come with it. */
  requires?: readonly string[];
}

/** Stands in place of a bundle's name, in the name of the tool that gives a skill's instructions. */
export const GUIDES = 'skill';

/** A tool's name holds its bundle's, so that no bundle can take over another's tools or permissions. */
export function toolName(bundle: string, tool: string): string {
  return `${bundle}__${tool}`;
}

/** Throws `invalid_schema` now, for a schema that would otherwise fail every request that holds it. */
export async function checkSchema(input: Schema, tool: string): Promise<void> {
  await checkerOf(input, `the tool "${tool}"`).check({});
}
