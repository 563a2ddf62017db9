import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRuntime, defineTool } from 'agent-reach';
import { scriptedModel } from 'agent-reach/testing';

/** The side effects that have happened in a folder, in any process, as `tool {args}`. */
export function effectsIn(folder) {
  const file = join(folder, 'effects.log');
  return existsSync(file) ? readFileSync(file, 'utf8').trimEnd().split('\n') : [];
}

/**
 * Opens a scenario's runtime. The module's default export gets `sideEffect(name, effect?)`, which makes a tool that
 * logs each time it runs, and gives `{ script, request, ...options }`.
 */
export async function openScenario(url, folder) {
  const sideEffect = (name, effect = 'external') =>
    defineTool({
      name,
      description: name,
      input: { type: 'object' },
      effect,
      run(args) {
        appendFileSync(join(folder, 'effects.log'), `${name} ${JSON.stringify(args)}\n`);
        return 'done';
      },
    });
  const { script, request, ...options } = await (await import(url)).default({ sideEffect });
  const model = scriptedModel(script);
  const reach = await createRuntime({ data: join(folder, 'data'), workspace: join(folder, 'work'), model, ...options });
  return { reach, model, request };
}

/** Answers as a careful person would until the task ends: an unknown outcome runs again only if it did not happen. */
export async function seeThrough(reach, id, folder) {
  for (;;) {
    const task = await reach.task(id).wait();
    if (task.status !== 'waiting') return task;
    const [first] = task.pending;
    const happened = first.outcomeUnknown && effectsIn(folder).includes(`${first.tool} ${JSON.stringify(first.args)}`);
    if (first.kind === 'question') await reach.task(id).answer('yes');
    else if (happened) await reach.approvals.deny(first.id, 'It went through.');
    else await reach.approvals.approve(first.id);
  }
}
