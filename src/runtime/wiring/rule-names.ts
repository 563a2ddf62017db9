import { closest, distance } from 'fastest-levenshtein';
import { ReachError } from '../../base/error.js';
import type { Parts } from './parts.js';

const MOST_TYPOS = 2;

/**
 * Refuses a rule that misspells a tool or an agent, since it would silently forbid nothing.
 * A name that is like no other passes: it may be of a tool that only another program, or a later one, has.
 */
export function checkRuleNames({ config, toolbox, agents }: Parts): void {
  for (const [position, rule] of config.policy.rules.entries()) {
    for (const [kind, known] of [
      ['tool', toolbox.tools],
      ['agent', agents.configs],
    ] as const) {
      for (const name of rule[kind] ?? []) {
        const near = closest(name, [...known.keys()]);
        if (name.includes('*') || near === name || distance(name, near) > MOST_TYPOS) continue;
        throw new ReachError({
          code: 'invalid_config',
          message: `policy.rules.${position} names the ${kind} "${name}", which does not exist.`,
          hint: `Did you mean "${near}"? If not, write "${name}*".`,
        });
      }
    }
  }
}
