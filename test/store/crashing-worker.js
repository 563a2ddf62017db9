// Takes up the tasks in a data folder and sees them end, unless the one whose input is "Poison" kills it first.
// `at once`: before that task has recorded anything. `later`: once all that runs beside it has started.
import { setImmediate } from 'node:timers/promises';
import { createRuntime } from 'agent-reach';
import { scriptedModel } from 'agent-reach/testing';

const [data, when] = process.argv.slice(2);
const die = () => process.kill(process.pid, 'SIGKILL');

const model = scriptedModel(async ({ messages }) => {
  if (messages[0].text === 'Poison') {
    await recovering;
    // Commits are in order, so this one takes the others' starts with it.
    await reach.tools.call('list_files');
    die();
  }
  while ((await reach.tasks.list({ status: 'failed' })).items.length === 0) await setImmediate();
  return 'Done.';
});
const beforeTask = ({ task }) => void (when === 'at once' && task.input === 'Poison' && die());
const reach = await createRuntime({
  data,
  model,
  agents: { helper: {} },
  ...(when === 'at once' && { hooks: { beforeTask } }),
});
const recovering = reach.recover();
for (const id of await recovering) await reach.task(id).wait();
await reach.close();
