import { didYouMean } from '../base/nearest.js';
import { ReachError, type Runtime } from '../index.js';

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
  const agents = [mcp.agents ?? [], a2a.agent ?? []].flat();
  if (agents.length + mcp.tools.length === 0) return;
  const all = await reach.capabilities();
  for (const name of agents) chosen(all.agents, name, 'agent');
  for (const name of mcp.tools) chosen(all.tools, name, 'tool');
}
