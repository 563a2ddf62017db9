// Opens a runtime whose `add` can be undone. As a program, it rolls a task back and dies in the second undo.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRuntime } from 'agent-reach';
import { call, scriptedModel } from 'agent-reach/testing';

export function openAdder(folder, origin, beforeUndo = () => {}) {
  const add = {
    name: 'add',
    description: 'Add',
    input: { type: 'object' },
    effect: 'write',
    run: ({ n }) => n * 10,
    undo({ args, data }) {
      beforeUndo(args);
      appendFileSync(join(folder, 'undone'), `${data} `);
    },
  };
  const model = scriptedModel([[1, 2, 3].map((n) => call('add', { n })), 'Over.']);
  return createRuntime({ data: join(folder, 'data'), origin, model, agents: { adder: { tools: [add] } } });
}

if (process.argv[1].endsWith('rollback-child.js')) {
  const [folder, origin, id] = process.argv.slice(2);
  const reach = await openAdder(folder, origin, ({ n }) => n === 2 && process.kill(process.pid, 'SIGKILL'));
  await reach.task(id).rollback();
}
