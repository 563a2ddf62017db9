import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime, defineTool } from 'agent-reach';
import { scriptedModel } from 'agent-reach/testing';
import { onTestFinished } from 'vitest';
import { databaseFor } from './database.js';
import { reopened } from './replay-tasks.js';
import { replayAtEnd } from './replays.js';

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'reach-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A runtime that keeps its things in `folder`. When the test ends, its store is replayed and it is closed. */
export async function openRuntime({ replays = true, ...given } = {}, folder = scratchFolder()) {
  const places = { data: join(folder, '.reach'), workspace: join(folder, 'workspace') };
  const options = { ...places, database: await databaseFor(folder), ...given };
  const reach = await createRuntime(options);
  const close = reach.close.bind(reach);
  let closed = false;
  reach.close = (how) => {
    closed = true;
    return close(how);
  };
  onTestFinished(async () => {
    if (!closed) await close();
  });
  const program = (work) => (closed ? reopened(() => options)(work) : work(reach));
  replayAtEnd(options.database ?? options.data, program, { replays });
  return reach;
}

/** A runtime whose one agent, `helper`, follows a script and holds `tools`. */
export async function scriptedRuntime(script, { tools = [], agent = {}, folder = scratchFolder(), ...options } = {}) {
  const model = scriptedModel(script);
  const reach = await openRuntime({ model, agents: { helper: { tools, ...agent } }, ...options }, folder);
  return { reach, model, folder };
}

/** A tool that takes any arguments, and keeps in `calls` those of each time it ran. */
export function spyTool(name, effect, run = () => 'done', more = {}) {
  const calls = [];
  const tool = defineTool({
    name,
    description: `The ${name} tool`,
    input: { type: 'object' },
    effect,
    retry: { firstMs: 1 },
    run(args, context) {
      calls.push(args);
      return run(args, context);
    },
    ...more,
  });
  return Object.assign(tool, { calls });
}

/** The text of the last message in the model's last request. */
export function lastTold(model) {
  return model.requests.at(-1).messages.at(-1).text;
}

/** A promise that the test resolves by hand. */
export function latch() {
  const { promise: opened, resolve: open } = Promise.withResolvers();
  return { opened, open };
}

/** Rejects when the signal aborts, as well-behaved work does. */
export function untilAborted(signal) {
  return new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
}
