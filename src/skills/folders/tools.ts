import { failureOf } from '../../base/error.js';
import type { JsonObject } from '../../base/json.js';
import { withoutInvisible } from '../../gate/hidden.js';
import { timeLimited } from '../../gate/schema.js';
import { type Assessment, defineTool, type Tool } from '../../gate/tool.js';
import { QUEUE_MS } from '../../tools/code/stopped.js';
import { type Bundle, GUIDES, toolName } from '../bundle.js';
import { assessRequest } from '../executors/template.js';
import { guideTool, scriptTools } from './guide.js';
import type { Declared } from './manifest.js';
import { effectOf, refusalOf } from './rights.js';
import type { Placed, SkillHost } from './skill.js';

/** The tools of a skill, and what its owner should know about them. */
export function bundleOf(placed: Placed, host: SkillHost): Bundle & { warnings: string[] } {
  const { name, tools, requires, warnings } = placed.skill;
  const declared = Object.entries(tools);
  const own = [...declared.map(([tool, each]) => typedTool(placed, tool, each, host)), ...scriptTools(placed, host)];
  const isTaken = own.length > 0 && [GUIDES, ...host.servers].includes(name);
  return {
    name,
    kind: 'skill',
    tools: [guideTool(placed, isTaken ? [] : own), ...(isTaken ? [] : own)],
    requires: Object.keys(requires),
    warnings: [
      ...warnings,
      ...declared.flatMap(([tool, each]) => warningsOf(placed, tool, each, host)),
      ...(isTaken ? [`Its tools are set aside, since ${toolName(name, '*')} are another's. Rename the skill.`] : []),
    ],
  };
}

function warningsOf(placed: Placed, tool: string, declared: Declared, host: SkillHost): string[] {
  const refusal = refusalOf(placed, declared, host);
  if (refusal) return [`${tool} cannot run. ${refusal.message} ${refusal.hint}`];
  const effect = effectOf(declared, placed.trusted);
  const isRaised = effect !== (declared.effect ?? effect);
  return isRaised ? [`${tool} counts as ${effect}, not ${declared.effect}, until the config trusts the skill.`] : [];
}

function typedTool(placed: Placed, tool: string, declared: Declared, host: SkillHost): Tool {
  const { builtin, http, hosts, secrets, timeout, sandbox } = declared;
  const name = toolName(placed.skill.name, tool);
  const refusal = refusalOf(placed, declared, host);
  const isSandboxed = !builtin && !http && sandbox;

  async function assess(args: JsonObject): Promise<Assessment> {
    if (refusal) return { refusal };
    if (http) return assessRequest(declared, http, args);
    try {
      if (isSandboxed) await host.sandboxes.requirePrograms();
      // A tool's code is fixed, so its name is the whole of the command that a rule can allow.
      return { command: name, destination: hosts.length > 0 ? hosts : undefined };
    } catch (error) {
      return { refusal: failureOf(error, { code: 'sandbox_unavailable', hint: 'Tell the user.' }) };
    }
  }

  return defineTool({
    name,
    description: withoutInvisible(declared.description),
    input: timeLimited(declared.input),
    effect: effectOf(declared, placed.trusted),
    // A call that it makes is a recorded step, with retries of its own.
    idempotent: Boolean(builtin) || (placed.trusted && declared.idempotent),
    retry: builtin && { times: 0 },
    echoes: !http,
    secrets,
    timeoutMs: timeout * 1000 + (isSandboxed ? QUEUE_MS : 0),
    assess,
    async run(args, context) {
      const { execute } = await import('../executors/execute.js');
      const { sandboxes, networkOf } = host;
      return execute(declared, args, { copy: placed.copy, sandboxes, network: networkOf(context), context });
    },
  });
}
