import { posix } from 'node:path';
import { isJsonObject } from '../base/json.js';
import { destinationOf } from '../sandbox/network/hosts.js';
import { agentsOf, type Call, type Grant } from './call.js';
import type { Rule } from './config.js';
import { fits, fitsAny } from './pattern.js';

/** Whether a rule's patterns cover the values that a call has in one place. */
type Covers = (patterns: readonly string[], values: readonly unknown[]) => boolean;

/** One address, host or name. `*@example.com` must not take in "eve@evil.test, ann@example.com". */
const ONE_DESTINATION = /^(?:[\p{L}\p{N}_.+#-]*[@:+#])?[\p{L}\p{N}_.-]+$/u;
const CLIMBS = /(^|[/\\])(\.|%2e){2}([/\\]|$)/i;

/** Whether a rule is about this tool, these agents and these roles, whatever the arguments. */
export function concerns(rule: Rule, tool: string, grant: Grant, roles: readonly string[]): boolean {
  if (rule.tool && !fitsAny(rule.tool, tool)) return false;
  if (rule.role && !rule.role.some((role) => roles.includes(role))) return false;
  const named = (agent: string): boolean => !rule.agent || fitsAny(rule.agent, agent);
  // A sub-agent is bound by what binds any agent above it, and allowed only what all of them are.
  return rule.decision === 'allow' ? agentsOf(grant).every(named) : agentsOf(grant).some(named);
}

/** Whether a rule holds for every call that it concerns. */
export function isUnconditional({ effect, args, resource, destination, command }: Rule): boolean {
  return !(effect ?? args ?? resource ?? destination ?? command);
}

/** Whether a call meets a rule's conditions. In doubt, a rule that allows does not match and any other does. */
export function matches(rule: Rule, call: Call): boolean {
  const { effect, args = {}, resource, destination, command } = rule;
  const allows = rule.decision === 'allow';
  const covers = allows ? coversAll : coversAny;
  const { assessment } = call;

  if (effect && !effect.includes(call.effect)) return false;
  if (!coversFields(covers, args, call)) return false;
  if (resource && !covers(resource, assessment.resources ?? [])) return false;
  if (command && !(allows ? command.includes(assessment.command ?? '') : covers(command, [assessment.command]))) {
    return false;
  }
  if (!destination) return true;
  const reaches = allows ? coversDestinations : coversAny;
  return Array.isArray(destination)
    ? reaches(destination, destinationsOf(call, destination))
    : coversFields(reaches, destination, call);
}

/** Whether a rule leaves the model no choice of where a call goes. */
export function pins({ destination }: Rule): boolean {
  return (
    destination !== undefined &&
    Object.values(destination)
      .flat()
      .every((pattern) => !pattern.endsWith('*'))
  );
}

function coversFields(covers: Covers, fields: Record<string, string[]>, { input }: Call): boolean {
  return Object.entries(fields).every(([field, patterns]) => covers(patterns, valuesAt(input, field.split('.'))));
}

/** The values at a dotted path, with lists opened on the way. One that is left out counts as the empty text. */
function valuesAt(value: unknown, path: string[]): unknown[] {
  if (Array.isArray(value)) return value.length > 0 ? value.flatMap((item) => valuesAt(item, path)) : [''];
  const [key, ...rest] = path;
  if (key === undefined) return [value ?? ''];
  return isJsonObject(value) ? valuesAt(value[key], rest) : [''];
}

function destinationsOf({ assessment: { destination, url } }: Call, patterns: string[]): string[] {
  if (destination !== undefined) return [destination].flat();
  const parsed = URL.parse(url ?? '');
  if (!parsed) return [];
  const { host, port } = destinationOf(parsed);
  return [fitsAny(patterns, `${host}:${port}`) ? `${host}:${port}` : host];
}

function coversAll(patterns: readonly string[], values: readonly unknown[]): boolean {
  const covered = (text: string): boolean => patterns.includes(text) || (!CLIMBS.test(text) && fitsAny(patterns, text));
  return values.length > 0 && values.every((value) => typeof value !== 'object' && covered(String(value)));
}

function coversDestinations(patterns: readonly string[], values: readonly unknown[]): boolean {
  const isOne = (value: unknown): boolean => patterns.includes(String(value)) || ONE_DESTINATION.test(String(value));
  return values.every(isOne) && coversAll(patterns, values);
}

/** Other spellings of a value count too: its case and width, the plain form of a path, each item of a list in text. */
function coversAny(patterns: readonly string[], values: readonly unknown[]): boolean {
  const fold = (text: string): string => text.normalize('NFKC').toLowerCase().trim();
  const folded = patterns.map(fold);
  return values.some((value) => {
    if (value === undefined) return false;
    const text = fold(typeof value === 'object' ? JSON.stringify(value) : String(value));
    const items = text.split(/[,;<>"]/).map(fold);
    const spellings = [text, posix.normalize(text), ...items.filter(Boolean)];
    return spellings.some((spelling) => folded.some((pattern) => fits(pattern, spelling)));
  });
}
