import { failureOf } from '../base/error.js';
import { isJsonObject, type Json, type JsonObject, parseJson, toJson } from '../base/json.js';
import { didYouMean } from '../base/nearest.js';
import { excerpt } from '../base/text.js';
import type { Run } from '../task/run.js';
import type { Call, CallRequest, Grant } from './call.js';
import type { ToolHooks } from './hooks.js';
import { checkerOf } from './schema.js';
import { type Caller, type Tool, ToolFailure, toolFailure } from './tool.js';

const WEB_ADDRESS = /^(https?:|wss?:|ftp:|\s*\/\/|\s*[^\s/:]+\.[^\s/:])/;
const BROKEN_TOOL = { code: 'tool_error', hint: 'The tool itself is at fault. Go on without it.' };

/** The gate's first stage: finds the tool among those granted, checks the arguments and has the tool assess them. */
export async function validate(
  run: Run,
  { grant, request, caller, hooks }: { grant: Grant; request: CallRequest; caller: Caller; hooks: ToolHooks },
  checkWith: typeof checkCall = checkCall,
): Promise<Call | ToolFailure> {
  const tool = grant.tools.get(request.name);
  if (!tool) return unknownTool(request.name, grant);
  if (request.malformed) return toolFailure('fatal', request.malformed);

  // After a resume, the arguments are those that were approved or run, and the hook has had its say.
  const earlier = run.recorded('approval.requested') ?? run.recorded('tool.started');
  let args = earlier ? earlier.args : request.args;
  if (!earlier && tool.grounded)
    args = withProfile(args, tool, await run.execution.store.profiles.get(run.task.speaker ?? caller.user));
  if (!earlier && hooks.beforeTool) {
    const change = await hooks.beforeTool({
      task: run.task,
      agent: grant.agent,
      path: run.path,
      name: tool.name,
      args,
    });
    if (change && 'deny' in change)
      return toolFailure('denied', { message: change.deny, hint: 'Do not try it again.' });
    if (change) args = toJson(change.args);
  }
  return checkWith(tool, args, grant, caller);
}

/** A call with its arguments checked and assessed, or why it cannot be made. */
export function checkCall(tool: Tool, args: Json, grant: Grant, caller: Caller): Promise<Call | ToolFailure> {
  return check(tool, args, grant, caller).catch(brokenTool);
}

/** The result of a call whose tool threw anywhere but in `run`. */
export function brokenTool(error: unknown): ToolFailure {
  return error instanceof ToolFailure ? error : toolFailure('fatal', failureOf(error, BROKEN_TOOL));
}

/** Fills the grounded fields that a call leaves out from the user's profile. */
export function withProfile(args: Json, { grounded = [] }: Tool, profile: JsonObject): Json {
  if (!isJsonObject(args)) return args;
  const filled = grounded.filter((field) => (args[field] ?? '') === '' && Object.hasOwn(profile, field));
  return { ...args, ...Object.fromEntries(filled.map((field) => [field, profile[field]])) };
}

async function check(tool: Tool, given: Json, grant: Grant, caller: Caller): Promise<Call | ToolFailure> {
  const checker = checkerOf(tool.input, `the tool "${tool.name}"`);
  let args = given;
  let checked = await checker.check(args);
  if (checked.problems !== undefined) {
    args = decodeFields(given, checker.jsonSchema);
    checked = await checker.check(args);
  }
  if (checked.problems !== undefined) {
    const message = `The arguments do not fit ${tool.name}: ${checked.problems}.`;
    return toolFailure('fatal', { code: 'invalid_arguments', message, hint: 'Correct them and call it again.' });
  }

  const input = checked.value as never;
  const assessment = tool.assess ? await tool.assess(input, caller) : { url: namedUrl(args) };
  const effect = assessment.effect ?? tool.effect ?? 'external';
  return { tool, args, input, grant, caller, assessment, effect, artifacts: [] };
}

/** A tool that says nothing of its calls, such as a fetcher from an MCP server, is taken to request its `url`. */
function namedUrl(args: Json): string | undefined {
  const url = isJsonObject(args) ? (args.url ?? args.uri) : undefined;
  return typeof url === 'string' && WEB_ADDRESS.test(URL.parse(url)?.href ?? url) ? url : undefined;
}

/** Some models send an array or object as a string of JSON. Only a field that the schema says is one is decoded. */
function decodeFields(args: Json, { properties }: JsonObject): Json {
  if (!isJsonObject(args) || !isJsonObject(properties)) return args;
  const fields = Object.entries(args).map(([key, value]) => {
    const wanted = typesOf(properties[key]);
    if (typeof value !== 'string' || wanted.includes('string')) return [key, value];
    const decoded = parseJson(value);
    const fits = Array.isArray(decoded) ? wanted.includes('array') : isJsonObject(decoded) && wanted.includes('object');
    return [key, fits ? decoded : value];
  });
  return Object.fromEntries(fields);
}

function typesOf(schema: Json | undefined): (Json | undefined)[] {
  if (!isJsonObject(schema)) return [];
  const choices = schema.anyOf ?? schema.oneOf;
  return Array.isArray(choices) ? choices.flatMap(typesOf) : [schema.type].flat();
}

function unknownTool(name: string, { tools }: Grant): ToolFailure {
  return toolFailure('denied', {
    code: 'unknown_tool',
    message: `No tool named "${excerpt(name, 100)}" is available.`,
    hint: tools.has('find_tools')
      ? 'Search for the right tool with find_tools.'
      : `Use only the tools that you were given. ${didYouMean(name, [...tools.keys()])}`,
  });
}
