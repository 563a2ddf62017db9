import { randomInt } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { type Json, parseJson } from '../../base/json.js';
import { type Assessment, defineTool, type Tool, type ToolContext } from '../../gate/tool.js';
import type { ToolResult } from '../../journal/tool-result.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import { patienceMs, withOutput } from './stopped.js';

/** What the code prints goes to stderr, so that stdout holds only its result. */
const PYTHON_CALLER = `
import json, os, sys
request = json.load(sys.stdin)
result = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
names = {"__name__": "function", "json": json}
exec(compile(request["code"], "function.py", "exec"), names)
json.dump(names["main"](**request["args"]), result, allow_nan=False)
result.close()
`;

const JINJA_CALLER = `
function main({ template, values }) {
  const { Template, parse, tokenize } = module.exports;
  // The constructor would trim the space round blocks, which Jinja2 does not do by default.
  return Object.assign(new Template(''), { parsed: parse(tokenize(template, {})) }).render(values);
}`;

const NO_TOOLS: ToolResult = {
  status: 'denied',
  error: { code: 'unknown_tool', message: 'A function has no tools.', hint: 'Use a `tool` node, or run_code.' },
  durationMs: 0,
};

const values = z.record(z.string(), z.unknown()).default({});

/**
 * Makes the tools by which a workflow's nodes work out values. Code that gets no file, network or tool needs no
 * approval, and its result can hold nothing but what it was given.
 */
export function functionTools(sandboxes: Sandboxes): Tool[] {
  const pure = { effect: 'read', trusted: true, echoes: true, timeoutMs: patienceMs(sandboxes) } as const;
  let jinja: Promise<string> | undefined;
  return [
    defineTool({
      name: 'call_function',
      description:
        'Call the function `main` that some code defines, with no files or network, and get what it returns.',
      input: z.object({ language: z.enum(['python', 'javascript']), code: z.string().min(1), args: values }),
      ...pure,
      run: ({ language, ...call }, context) =>
        (language === 'python' ? callPython : callJavaScript)(sandboxes, call, context),
    }),
    defineTool({
      name: 'call_online_function',
      description:
        'Call the function `main` that some Python defines, with no files, and let it reach the given hosts.',
      input: z.object({ code: z.string().min(1), args: values, hosts: z.array(z.string()).max(50) }),
      effect: 'external',
      echoes: true,
      timeoutMs: pure.timeoutMs,
      assess: ({ hosts }): Assessment => ({
        destination: hosts,
        reason: `Its code can send anything to ${hosts.join(', ')}.`,
      }),
      run: (call, context) => callPython(sandboxes, call, context),
    }),
    defineTool({
      name: 'render_template',
      description: 'Fill in a Jinja template.',
      input: z.object({ template: z.string(), values }),
      ...pure,
      async run(args, context): Promise<Json> {
        jinja ??= readFile(createRequire(import.meta.url).resolve('@huggingface/jinja'), 'utf8');
        const code = `const module = {};\n${await jinja}\n${JINJA_CALLER}`;
        return callJavaScript(sandboxes, { code, args }, context);
      },
    }),
  ];
}

interface Call {
  code: string;
  args: Record<string, unknown>;
  hosts?: string[];
}

async function callJavaScript(sandboxes: Sandboxes, { code, args }: Call, context: ToolContext): Promise<Json> {
  const script = {
    code: `${code}\n;return main(JSON.parse(${JSON.stringify(JSON.stringify(args))}));`,
    now: Date.now(),
    seed: randomInt(2 ** 31),
    call: async (): Promise<ToolResult> => NO_TOOLS,
  };
  const { value = null, failure, logs } = await sandboxes.evaluate(script, context);
  if (failure) throw new ReachError(withOutput(failure, logs.join('\n')));
  return value;
}

async function callPython(sandboxes: Sandboxes, call: Call, context: ToolContext): Promise<Json> {
  const program = {
    command: 'python3',
    args: ['-c', PYTHON_CALLER],
    stdin: JSON.stringify(call),
    workspace: false,
    hosts: call.hosts,
  };
  const { stopped, exitCode, stdout, stderr } = await sandboxes.run(program, context);
  const value = parseJson(stdout);
  if (!stopped && exitCode === 0 && value !== undefined) return value;
  const hint = 'Mend the code. If it lacks a package, install that in a venv and name it in `sandbox.software`.';
  throw new ReachError(withOutput(stopped ?? { code: 'script_error', message: 'The function failed.', hint }, stderr));
}
