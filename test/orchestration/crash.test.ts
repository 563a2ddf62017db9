import { expect, test } from 'vitest';
import { KILL_TEST_MS, survivesEveryKill } from '../support/crash.js';

const kill = (pattern) => survivesEveryKill(new URL(`scenarios/${pattern}.js`, import.meta.url));

test.each([
  ['plan', 'Saved,Told', ['save {}']],
  ['pipeline', 'Saved Dear Ann', ['save {"text":"Dear Ann"}']],
  ['blackboard', 'Used $7', []],
  ['workflow', 3, ['save {"n":1}', 'save {"n":2}']],
])('a %s survives a kill at every event', { timeout: KILL_TEST_MS }, async (pattern, output, effects) => {
  expect(await kill(pattern)).toMatchObject({ task: { output }, effects });
});

test('a supervisor with two approvals pending in parallel survives a kill at every event', {
  timeout: KILL_TEST_MS,
}, async () => {
  const { task, events, effects } = await kill('supervisor');
  expect(events.find(({ type }) => type === 'task.waiting').pending).toHaveLength(2);
  expect(task.output).toBe('The answer.\n\n[1] Ann (outbox)\n[2] Bob (outbox)');
  expect(effects).toEqual(['send {"to":"Ann"}', 'send {"to":"Bob"}']);
});
