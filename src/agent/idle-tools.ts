import type { Message } from '../journal/message.js';
import { type Agent, withTools } from './agent.js';
import { windowSize } from './window.js';

/** Models with larger windows sign their reasoning or cache their prompts, and a changed tool list loses both. */
const SMALL_WINDOW = 32_768;

const lean = new WeakMap<Agent, Agent>();

/**
 * The agent as its model is to see it after these messages. In a small window, a tool with a `cue` is left out until
 * it is of use: it would cost tokens on every request, and small models call whatever they are shown.
 */
export function withoutIdleTools(agent: Agent, messages: readonly Message[]): Agent {
  if (windowSize(agent) > SMALL_WINDOW) return agent;
  const cueOf = (name: string): string | undefined => agent.grant.tools.get(name)?.cue;
  const cues = agent.prompt.tools.flatMap(({ name }) => cueOf(name) ?? []);
  const isCued = messages.some((message) => 'text' in message && cues.some((cue) => message.text.includes(cue)));
  if (cues.length === 0 || isCued) return agent;

  const made =
    lean.get(agent) ??
    withTools(
      agent,
      agent.prompt.tools.filter(({ name }) => !cueOf(name)),
    );
  lean.set(agent, made);
  return made;
}
