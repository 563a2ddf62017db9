import type { Run } from '../task/run.js';
import type { Agent } from './agent.js';
import { hasSmallWindow } from './window.js';

/**
 * The tool that a small model's answer speaks of in place of calling it, as in "you can check with track_parcel".
 * Only a tool that reads counts: an answer may name any other to decline it, or to ask first.
 */
export async function unmadeCall(turn: Run, agent: Agent, answer: string): Promise<string | undefined> {
  // A name such as "search" cannot be told from a word, and an answer with several names is describing them.
  const [named, another] = agent.prompt.tools.filter(({ name }) => name.includes('_') && answer.includes(name));
  if (!named || another || agent.grant.tools.get(named.name)?.effect !== 'read') return undefined;

  const wasCalled = (): boolean =>
    turn.events.some((event) => event.type === 'tool.finished' && event.name === named.name);
  return (await turn.step('unmade', () => hasSmallWindow(agent) && !wasCalled())) ? named.name : undefined;
}
