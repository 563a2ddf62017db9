import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { embeddedOnly } from '../support/database.js';
import { scriptedRuntime, untilAborted } from '../support/runtime.js';

const WORKER = fileURLToPath(new URL('crashing-worker.js', import.meta.url));

/** Leaves tasks unfinished, and starts a worker on them again for as long as it dies. */
async function afterRestarts(inputs, when) {
  const { reach: first, folder } = await scriptedRuntime(({ signal }) => untilAborted(signal));
  const ids = [];
  for (const input of inputs) ids.push((await first.submit({ input })).id);
  await first.close();

  let deaths = 0;
  for (; deaths < 10; deaths++) {
    const [code] = await once(
      spawn(process.execPath, [WORKER, join(folder, '.reach'), when], { stdio: 'inherit' }),
      'exit',
    );
    if (code === 0) break;
  }
  const { reach } = await scriptedRuntime([], { folder });
  return { deaths, tasks: await Promise.all(ids.map((id) => reach.task(id).get())) };
}

const CRASHED = { status: 'failed', failure: { code: 'task_crashed' } };

test('a task that keeps killing its process fails, and one that died beside it does not', embeddedOnly, async () => {
  expect(await afterRestarts(['Poison', 'Bystander'], 'later')).toMatchObject({
    deaths: 5,
    tasks: [CRASHED, { status: 'completed' }],
  });
});

test('so does one that kills it before recording anything', embeddedOnly, async () => {
  expect(await afterRestarts(['Poison'], 'at once')).toMatchObject({ tasks: [CRASHED] });
});
