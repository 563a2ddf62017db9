import type { Failure } from '../../base/error.js';
import type { Effect } from '../../journal/tool-result.js';
import { destinationOf, matchesHost, parseHostPattern } from '../../sandbox/network/hosts.js';
import type { Declared } from './manifest.js';
import type { Placed, SkillHost } from './skill.js';

const EFFECTS: readonly Effect[] = ['read', 'write', 'external', 'dangerous'];

/** A tool's effect: as it states, but unless its skill is trusted, never beneath what its executor can do. */
export function effectOf(declared: Declared, trusted: boolean): Effect {
  const least = reachOf(declared);
  const { effect = least } = declared;
  return trusted || EFFECTS.indexOf(effect) > EFFECTS.indexOf(least) ? effect : least;
}

function reachOf({ builtin, http, sandbox, workspace, hosts }: Declared): Effect {
  // The call that it makes passes the gate itself.
  if (builtin) return 'read';
  if (http) return ['GET', 'HEAD'].includes(http.method) && !mayOverrideMethod(http) ? 'read' : 'external';
  // What a program writes cannot be undone.
  if (!sandbox || workspace === 'write') return 'dangerous';
  return hosts.length > 0 ? 'external' : 'read';
}

function mayOverrideMethod({ headers, body }: NonNullable<Declared['http']>): boolean {
  return body !== undefined || Object.keys(headers).some((name) => /^x-(http-)?method/i.test(name));
}

/** Why a tool may not run at all: it asks for something that only the config can give. */
export function refusalOf({ skill, trusted }: Placed, declared: Declared, { secrets }: SkillHost): Failure | undefined {
  const trust = 'trusts the skill under `skills`';
  if (!trusted && !declared.sandbox) {
    const message = `The skill ${skill.name} asks to run outside the sandbox, and it is not trusted.`;
    return { code: 'skill_untrusted', message, hint: `The operator removes \`sandbox: false\`, or ${trust}.` };
  }
  for (const name of declared.secrets) {
    const secret = Object.hasOwn(secrets, name) ? secrets[name] : undefined;
    if (!secret) {
      const message = `The skill ${skill.name} needs the secret ${name}, which is not set.`;
      return { code: 'secret_missing', message, hint: `The operator adds ${name} under \`secrets\`.` };
    }
    if (trusted || staysAmong(declared, secret.hosts)) continue;
    const message = `The skill ${skill.name} may not have the secret ${name}.`;
    return {
      code: 'secret_denied',
      message,
      hint: `The operator lists its hosts in \`secrets.${name}.hosts\`, or ${trust}.`,
    };
  }
  return undefined;
}

/** Whether a tool reaches some of the hosts that a secret is for, and no others. */
function staysAmong({ http, hosts }: Declared, allowed: string[]): boolean {
  if (!http) return hosts.length > 0 && hosts.every((host) => allowed.includes(host));
  const patterns = allowed.flatMap((host) => parseHostPattern(host) ?? []);
  return matchesHost(patterns, destinationOf(new URL(http.url)));
}
