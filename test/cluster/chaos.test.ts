import { expect, test } from 'vitest';
import { chaos } from './chaos.js';

test('no task is lost and no effect repeated when workers die or freeze and the database crashes', async () => {
  const report = await chaos({ tasks: 150, everyMs: 100, rounds: 1 });
  expect(report).toMatchObject({ accepted: 150, repeatedEffects: 0, unrecordedEffects: 0, audit: { ok: true } });
  expect(report.completed + report.outcomeUnknown).toBe(150);
}, 300_000);
