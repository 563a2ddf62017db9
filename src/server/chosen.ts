import { didYouMean } from '../base/nearest.js';
import { type Capabilities, ReachError, type Runtime } from '../index.js';

/** The agent or tool that the `server` config names. Throws `invalid_config` if there is none. */
export function chosen<Item extends { name: string }>(items: Item[], name: string, noun: string): Item {
  const item = items.find((each) => each.name === name);
  if (item) return item;
  const hint = didYouMean(
    name,
    items.map((each) => each.name),
  );
  const message = `The \`server\` config names the ${noun} "${name}", which does not exist.`;
  throw new ReachError({ code: 'invalid_config', message, hint });
}

/** Makes a misspelt name fail at the start, instead of waiting for a client. */
export async function checkChosen(reach: Runtime): Promise<void> {
  const { mcp, a2a } = reach.serverConfig;
  for (const name of [mcp.agents ?? [], a2a.agent ?? []].flat()) chosen(reach.agentList(), name, 'agent');
  await chosenTools(reach);
}

/** The tools that MCP clients are offered. */
export async function chosenTools(reach: Runtime): Promise<Capabilities['tools']> {
  const names = reach.serverConfig.mcp.tools;
  const { tools = [] } = names.length > 0 ? await reach.capabilities() : {};
  return names.map((name) => chosen(tools, name, 'tool'));
}
