import { call } from 'agent-reach/testing';
import { expect, onTestFinished, test } from 'vitest';
import { KILL_TEST_MS, killAt, survivesEveryKill } from '../support/crash.js';
import { effectsIn, openScenario } from '../support/crash-scenario.js';
import { embeddedOnly } from '../support/database.js';
import { latch, openRuntime, scriptedRuntime, spyTool, untilAborted } from '../support/runtime.js';

const mail = new URL('scenarios/mail.js', import.meta.url);
const branches = new URL('scenarios/branches.js', import.meta.url);

test('a task with reads, an approval and side effects survives a kill at every event', {
  timeout: KILL_TEST_MS,
}, async () => {
  const { task, effects, unknownOutcomes } = await survivesEveryKill(mail);
  expect(task.output).toBe('Sent to ann@example.com, bob@example.com.');
  expect(effects).toEqual(['save {"draft":1}', 'send {"to":"ann@example.com, bob@example.com"}']);
  expect(unknownOutcomes).toBe(4);
});

test('a task with two parallel branches survives a kill at every event', { timeout: KILL_TEST_MS }, async () => {
  const { task, effects, unknownOutcomes } = await survivesEveryKill(branches);
  expect(task.output).toBe('Dear Ann and Dear Bob');
  expect(effects).toEqual(['send {"text":"Dear Ann"}', 'send {"text":"Dear Bob"}']);
  expect(unknownOutcomes).toBeGreaterThanOrEqual(2);
});

test('an approval that a dead process asked for is answered from two others, and acts once', async () => {
  const waitingSeq = 14;
  const { folder } = await killAt(mail, waitingSeq, 'early');
  const [one, two] = [await openScenario(mail.href, folder), await openScenario(mail.href, folder)];
  onTestFinished(() => Promise.all([one.reach.close(), two.reach.close()]));

  const [{ id, taskId }] = await one.reach.approvals.list();
  const answers = await Promise.allSettled([one.reach.approvals.approve(id), two.reach.approvals.approve(id)]);
  expect(answers.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  expect(await two.reach.task(taskId).wait()).toMatchObject({ status: 'completed' });
  expect(effectsIn(folder).filter((line) => line.startsWith('send'))).toHaveLength(1);
});

test('a task that a live runtime holds is not taken from it', async () => {
  const reply = latch();
  const { reach, folder, model } = await scriptedRuntime(() => reply.opened);
  const { id } = await reach.submit({ input: 'Go' });
  const other = await scriptedRuntime(['From the other'], { folder });
  await other.reach.task(id).resume();
  expect(await other.reach.recover()).toEqual([]);

  reply.open('From the holder');
  expect(await other.reach.task(id).wait()).toMatchObject({ output: 'From the holder' });
  expect([model.requests.length, other.model.requests.length]).toEqual([1, 0]);
});

test('closing leaves tasks to be resumed, and recovery passes over those from a terminal', embeddedOnly, async () => {
  const hang = ({ signal }) => untilAborted(signal);
  const library = await scriptedRuntime(hang);
  const { folder } = library;
  const terminal = await scriptedRuntime(hang, { folder, origin: 'cli' });
  const [fromLibrary, fromTerminal] = [
    await library.reach.submit({ input: 'a' }),
    await terminal.reach.submit({ input: 'b' }),
  ];
  const watching = fromTerminal.wait();
  await Promise.all([library.reach.close(), terminal.reach.close()]);
  expect(await watching).toMatchObject({ status: 'queued' });
  await expect(library.reach.submit({ input: 'c' })).rejects.toMatchObject({ code: 'runtime_closed' });

  const { reach } = await scriptedRuntime(['Resumed.'], { folder });
  expect(await reach.recover()).toEqual([fromLibrary.id]);
  await reach.task(fromTerminal.id).resume();
  expect(await reach.task(fromTerminal.id).wait()).toMatchObject({ output: 'Resumed.' });
});

test('a side effect that finishes as the runtime closes is recorded, not left unknown', async () => {
  const save = spyTool('save', 'write', (_, { signal }) => untilAborted(signal).catch(() => 'saved anyway'));
  const { reach, folder } = await scriptedRuntime([call('save'), 'ok'], { tools: [save] });
  const { id } = await reach.submit({ input: 'Go' });
  await expect.poll(() => save.calls).toHaveLength(1);
  await reach.close();

  const later = await scriptedRuntime([call('save'), 'ok'], { tools: [save], folder });
  await later.reach.task(id).resume();
  expect(await later.reach.task(id).wait()).toMatchObject({ status: 'completed' });
  expect(save.calls).toHaveLength(1);
});

test('a runtime without the agent or tools of a task refuses to resume it, and can still cancel it', async () => {
  const { reach, folder } = await scriptedRuntime(({ signal }) => untilAborted(signal), {
    tools: [spyTool('own', 'read')],
  });
  const { id } = await reach.submit({ input: 'Go' });
  await reach.close();

  const withoutTool = await scriptedRuntime([], { folder });
  await expect(withoutTool.reach.task(id).resume()).rejects.toThrow('the tool "own"');
  const bare = await openRuntime({}, folder);
  await expect(bare.task(id).resume()).rejects.toThrow('the agent "helper"');
  await bare.task(id).cancel();
  expect(await bare.task(id).get()).toMatchObject({ status: 'cancelled' });
});
