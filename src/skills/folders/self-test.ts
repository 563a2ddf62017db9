import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type Failure, failureOf } from '../../base/error.js';
import { isJsonObject, type Json, parseJson, textOf, toJson } from '../../base/json.js';
import { excerpt } from '../../base/text.js';
import { checkerOf } from '../../gate/schema.js';
import { Secrets } from '../../gate/secrets.js';
import { ToolFailure } from '../../gate/tool.js';
import type { ToolResult } from '../../journal/tool-result.js';
import type { NetworkResponse } from '../../sandbox/network/transport.js';
import { execute, type Setting } from '../executors/execute.js';
import type { Declared, TestCase } from './manifest.js';
import { refusalOf } from './rights.js';
import { MANIFEST, type Placed, type SkillHost } from './skill.js';

/** How one case went. */
export interface TestResult {
  tool: string;
  name: string;
  live: boolean;
  /** Absent if it passed. */
  failure?: Failure;
}

interface Attempt {
  placed: Placed;
  declared: Declared;
  test: TestCase;
  host: SkillHost;
  signal: AbortSignal;
}

/** What came of a case's call, and what it sent to its stub. */
interface Observed {
  data?: Json;
  error?: Failure;
  request?: Json;
}

/** These may only mean that this machine lacks something or is busy. */
export const MACHINE_FAULTS = ['sandbox_unavailable', 'command_not_found', 'sandbox_timeout'];

/** Runs a skill's cases: with `live` all of them, and otherwise those that touch nothing real, until one fails. */
export async function runCases(
  placed: Placed,
  host: SkillHost,
  { live, signal }: { live: boolean; signal: AbortSignal },
): Promise<TestResult[]> {
  const results: TestResult[] = [];
  for (const [tool, declared] of Object.entries(placed.skill.tools)) {
    for (const [position, test] of declared.tests.entries()) {
      if (test.live && !live) continue;
      const name = test.name ?? `case ${position + 1}`;
      const fault = await faultOf({ placed, declared, test, host, signal });
      const where = `${join(placed.copy, MANIFEST)}: ${tool}, ${name}`;
      const failure =
        fault && new Secrets(host.secrets, []).redactJson({ ...fault, message: `${where}: ${fault.message}` });
      results.push({ tool, name, live: test.live, failure });
      if (failure && !live) return results;
    }
  }
  return results;
}

async function faultOf(attempt: Attempt): Promise<Failure | undefined> {
  const { placed, declared, test, host } = attempt;
  const refusal = test.live ? refusalOf(placed, declared, host) : undefined;
  if (refusal) return refusal;
  const observed = await observe(attempt);
  if (observed.error && MACHINE_FAULTS.includes(observed.error.code)) return observed.error;
  const message = mismatch(test, observed);
  const hint = 'Correct the skill or the case. After a change to this machine, run `reach skills test`.';
  return message ? { code: 'skill_test_failed', message, hint } : undefined;
}

async function observe({ placed, declared, test, host, signal: closing }: Attempt): Promise<Observed> {
  const { problems } = await checkerOf(declared.input, 'the tool').check(test.args);
  if (problems)
    return { error: { code: 'invalid_arguments', message: `the arguments do not fit: ${problems}.`, hint: '' } };

  const observed: Observed = {};
  const workspace = await mkdtemp(join(tmpdir(), 'reach-skill-'));
  try {
    for (const [path, text] of Object.entries(test.files)) {
      await mkdir(dirname(join(workspace, path)), { recursive: true });
      await writeFile(join(workspace, path), text);
    }
    const world = test.live ? realWorld(declared, host) : stubbedWorld(declared, test, observed);
    // A sandbox keeps its own time, which starts only once it has a place.
    const signal = declared.http ? AbortSignal.timeout(declared.timeout * 1000) : closing;
    const context = { user: 'local', workspace, signal, secrets: world.secrets, call: world.call };
    const tested = test.live ? declared : { ...declared, hosts: [], sandbox: true };
    const setting = { ...world, copy: placed.copy, sandboxes: host.sandboxes, context };
    observed.data = toJson(await execute(tested, test.args, setting));
  } catch (error) {
    observed.error = error instanceof ToolFailure ? error.error : failureOf(error, { code: 'tool_error', hint: '' });
  } finally {
    await rm(workspace, { recursive: true, force: true });
  }
  return observed;
}

type World = Pick<Setting, 'network' | 'stub'> & Pick<Setting['context'], 'secrets' | 'call'>;

function realWorld({ secrets }: Declared, host: SkillHost): World {
  const values = secrets.map((name) => [name, host.secrets[name]?.value]);
  return { network: host.networkOf({}), secrets: Object.fromEntries(values), call: host.call };
}

function stubbedWorld({ secrets }: Declared, { stub }: TestCase, observed: Observed): World {
  const answer = (request: Json): { status: number; body: Json } => {
    if (!stub) throw new Error('it reaches outside. Give the case a `stub`, or mark it `live`.');
    observed.request = request;
    return { status: stub.status, body: stub.body ?? '' };
  };
  const text = textOf(stub?.body ?? '');
  return {
    secrets: Object.fromEntries(secrets.map((name) => [name, `stub-${name}`])),
    stub: stub && { status: stub.status, text },
    call: async (_name, args): Promise<ToolResult> => ({ status: 'ok', data: answer(args).body, durationMs: 0 }),
    network: {
      async request({ url, method, headers, body }): Promise<NetworkResponse> {
        const { status } = answer({ url: `${url}`, method, headers, body: parseJson(`${body}`) ?? (body as string) });
        return { url: `${url}`, status, headers: {}, body: Buffer.from(text) };
      },
    },
  };
}

function mismatch(test: TestCase, { data, error, request }: Observed): string | undefined {
  const shown = (value: unknown): string => excerpt(JSON.stringify(value) ?? 'nothing', 300);
  if (error && (test.fails === undefined || !error.message.includes(test.fails))) return error.message;
  if (!error && test.fails !== undefined) return `expected it to fail, got ${shown(data)}.`;
  if (!holds(request, test.request))
    return `expected it to send ${shown(test.request)}, but it sent ${shown(request)}.`;
  if (!holds(data, test.expect)) return `expected ${shown(test.expect)}, got ${shown(data)}.`;
  return textOf(data).includes(test.contains ?? '') ? undefined : `expected ${shown(test.contains)} in ${shown(data)}.`;
}

/** Whether a value is the expected one, but for keys that the expectation leaves out. */
function holds(actual: Json | undefined, expected: Json | undefined): boolean {
  if (Array.isArray(expected)) {
    return (
      Array.isArray(actual) &&
      actual.length === expected.length &&
      expected.every((each, at) => holds(actual[at], each))
    );
  }
  if (!isJsonObject(expected)) return expected === undefined || actual === expected;
  return isJsonObject(actual) && Object.entries(expected).every(([key, each]) => holds(actual[key], each));
}
