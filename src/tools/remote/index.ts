import { z } from 'zod';
import { defineTool, type Tool, type ToolContext } from '../../gate/tool.js';
import type { Network } from '../../sandbox/network/network.js';
import type { RemoteAgentConfig } from './config.js';

const input = z.object({ input: z.string().min(1).describe('The task, with all that the agent needs to know.') });

/** A tool for each remote A2A agent. The SDK loads with the first call. */
export function remoteAgents(
  configs: Record<string, RemoteAgentConfig>,
  networkFor: (caller: ToolContext) => Network,
): Tool[] {
  return Object.entries(configs).map(([name, config]) =>
    defineTool({
      name,
      description: config.description,
      input,
      effect: config.effect,
      echoes: true,
      // Each message is a recorded step with an id of its own, so a call that is taken up again sends nothing new.
      idempotent: true,
      retry: { times: 0 },
      assess: () => ({ destination: new URL(config.url).host }),
      run: async (args, context) =>
        (await import('./delegate.js')).delegate(config, networkFor(context), args.input, context),
    }),
  );
}
