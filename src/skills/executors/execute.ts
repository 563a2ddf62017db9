import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf, ReachError } from '../../base/error.js';
import type { Json, JsonObject } from '../../base/json.js';
import { type ToolContext, toolFailure } from '../../gate/tool.js';
import { insidePath, WORKSPACE } from '../../sandbox/mounts.js';
import type { Network } from '../../sandbox/network/network.js';
import type { Client, Sandboxes } from '../../sandbox/sandboxes.js';
import { runProgram } from '../../tools/code/programs.js';
import { withOutput } from '../../tools/code/stopped.js';
import type { Declared } from '../folders/manifest.js';
import { callEndpoint } from './http.js';
import { interpreterOf } from './interpreters.js';
import { MODULE_RUNNER } from './module-runner.js';
import { dataOf } from './output.js';
import { fill, valuesOf } from './template.js';

/** Where a skill's tool runs: in a task, or in one of its own tests. */
export interface Setting {
  /** The folder of the skill's files. */
  copy: string;
  sandboxes: Sandboxes;
  network: Pick<Network, 'request'>;
  context: Client & Pick<ToolContext, 'secrets' | 'call'> & Partial<Pick<ToolContext, 'effect'>>;
  /** What a module's `fetch` gets, in a test. */
  stub?: { status: number; text: string };
}

const FAILED = { code: 'skill_failed', hint: 'Try other arguments or another way.' };

/** Runs a tool of a manifest by its executor. */
export async function execute(declared: Declared, args: JsonObject, setting: Setting): Promise<unknown> {
  const { builtin, http, sandbox } = declared;
  const { context } = setting;
  if (http) {
    const values = valuesOf(declared, args, (name) => context.secrets[name] ?? '');
    return callEndpoint(http, values, setting);
  }
  const values = valuesOf({ ...declared, secrets: [] }, args, String);
  if (!builtin) return sandbox ? inSandbox(declared, values, setting) : inProcess(declared, values, setting);

  const result = await context.call(builtin.tool, fill(builtin.args, values) ?? values);
  if (result.status === 'ok') return result.data;
  throw toolFailure(result.status, result.error);
}

async function inProcess(declared: Declared, args: JsonObject, { copy, context }: Setting): Promise<unknown> {
  const { secrets, workspace, signal, sandbox } = context;
  if (sandbox) {
    const message = 'The policy demands a sandbox, and this tool does without one.';
    throw new ReachError({ code: 'sandbox_unavailable', message, hint: 'Remove `sandbox: false` from its manifest.' });
  }
  const exports = await import(pathToFileURL(join(copy, declared.module as string)).href);
  try {
    return await exports[declared.export](args, { secrets, workspace, env: declared.env, signal });
  } catch (error) {
    throw new ReachError({ ...FAILED, message: messageOf(error) });
  }
}

/** A program reads its arguments as JSON from stdin, and prints its result. */
async function inSandbox(declared: Declared, args: JsonObject, setting: Setting): Promise<Json> {
  const { workspace, hosts, timeout, container } = declared;
  const { copy, sandboxes, context, stub } = setting;
  const [command = '', ...words] = commandOf(declared, insidePath(copy));
  const seen = { none: '/tmp', read: insidePath(context.workspace), write: WORKSPACE }[workspace];
  if (workspace === 'read') mkdirSync(context.workspace, { recursive: true });

  const program = {
    command,
    args: words,
    stdin: JSON.stringify(declared.module ? { args, secrets: declared.secrets, stub } : args),
    env: { ...declared.env, ...context.secrets, SKILL_DIR: insidePath(copy), WORKSPACE: seen },
    readOnly: workspace === 'read' ? [copy, context.workspace] : [copy],
    workspace: workspace === 'write',
    folder: seen,
    hosts,
    image: container?.image,
    limits: { seconds: timeout },
  };
  const { exitCode, stdout, stderr } = await runProgram(program, sandboxes, context);
  if (exitCode === 0) return dataOf(stdout.trimEnd());
  throw new ReachError(withOutput({ ...FAILED, message: `It ended with exit code ${exitCode}.` }, stdout + stderr));
}

function commandOf(declared: Declared, root: string): string[] {
  const { container, script, module } = declared;
  if (container) return container.command;
  if (script) return [interpreterOf(script) as string, `${root}/${script}`];
  return ['node', '--input-type=module', '--eval', MODULE_RUNNER, `${root}/${module}`, declared.export];
}
