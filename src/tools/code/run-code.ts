import { randomInt } from 'node:crypto';
import { z } from 'zod';
import { ReachError } from '../../base/error.js';
import { type Json, textOf } from '../../base/json.js';
import { defineTool, type Tool } from '../../gate/tool.js';
import type { ToolResult } from '../../journal/tool-result.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import { patienceMs, withOutput } from './stopped.js';

const DESCRIPTION =
  'Run JavaScript and get its result. Use it for any calculation, or to make many tool calls and keep what matters: ' +
  '`await tools.NAME(args)` gives the data of any of your tools. It has no imports, fetch or timers.';

const NO_NESTING: ToolResult = {
  status: 'denied',
  error: { code: 'nested_script', message: 'A script cannot start another.', hint: 'Use a function.' },
  durationMs: 0,
};

/** What a script that both returned and printed gives. A model reads both; as data it is the value alone. */
class ValueAndOutput {
  readonly value: Json;
  readonly output: string;

  constructor(value: Json, output: string) {
    this.value = value;
    this.output = output;
  }

  toJSON(): Json {
    return this.value;
  }
}

/** Makes `run_code`. It changes nothing itself: each call that the script makes passes the gate on its own. */
export function runCodeTool(sandboxes: Sandboxes): Tool {
  return defineTool({
    name: 'run_code',
    description: DESCRIPTION,
    input: z.object({ code: z.string().min(1).max(1_000_000) }),
    effect: 'read',
    echoes: true,
    timeoutMs: patienceMs(sandboxes),
    async run({ code }, context): Promise<Json | ValueAndOutput> {
      const start = await context.step('start', () => ({ now: Date.now(), seed: randomInt(2 ** 31) }));
      const call = async (name: string, args: Json): Promise<ToolResult> =>
        name === 'run_code' ? NO_NESTING : context.call(name, args);
      const { value, failure, logs } = await sandboxes.evaluate({ code, ...start, call }, context);
      const output = logs.join('\n');
      if (failure) throw new ReachError(withOutput(failure, output));
      if (logs.length === 0) return value ?? null;
      // Models often print their answer instead of returning it.
      return value === undefined ? output : new ValueAndOutput(value, output);
    },
    toText(data): string {
      if (data instanceof ValueAndOutput) return `${textOf(data.value)}\n\nIt also printed:\n${data.output}`;
      return data === null ? 'null (the script must `return` its result)' : textOf(data);
    },
  });
}
