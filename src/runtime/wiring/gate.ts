import { credentialsIn } from '../../config/credentials.js';
import type { Config } from '../../config/schema.js';
import { agentsOf, type Grant } from '../../gate/call.js';
import { Gate } from '../../gate/gate.js';
import { Policy } from '../../gate/policy.js';
import type { Standing } from '../../gate/provenance.js';
import { Secrets } from '../../gate/secrets.js';
import { NO_AGENT } from '../tasks/programs.js';
import type { Parts } from './parts.js';

/** The secrets of a config, with the keys of its models and its search, wherever those are set. */
export function secretsOf(config: Config): Secrets {
  const fromEnvironment = Object.keys(process.env).map((name) => (name.endsWith('_API_KEY') ? process.env[name] : ''));
  return new Secrets(config.secrets, [...credentialsIn(config), ...fromEnvironment]);
}

/** The gate of a runtime. It looks at the agents only once calls come, so it can be made before them. */
export function gateOf(parts: Parts): Gate {
  const { config, secrets, files } = parts;
  return new Gate({
    callsInFlight: config.limits.toolCalls,
    hooks: config.hooks,
    policy: new Policy(config.policy, (agent) => domainsOf(parts, agent)),
    secrets,
    workspaceOf: (user): string => files.workspaceOf(user),
    standingOf: (grant): Standing => standingOf(parts, grant),
  });
}

/** A team that states no domains holds those of its members, and a call that is made as no agent needs none. */
function domainsOf({ agents }: Parts, agent: string): readonly string[] {
  if (agent === NO_AGENT) return ['*'];
  return (
    agents.configOf(agent).domains ?? [...agents.teamOf(agent)].flatMap((each) => agents.configOf(each).domains ?? [])
  );
}

/** What the config says of an agent and those above it. */
export function standingOf(parts: Parts, grant: Grant): Standing {
  const names = agentsOf(grant);
  return {
    instructions: names.map((name) => parts.agents.configs.get(name)?.instructions).join('\n'),
    trustsHost: (url): boolean => parts.networkOf({ agent: grant.agent, parents: names.slice(0, -1) }).trusts(url),
  };
}
