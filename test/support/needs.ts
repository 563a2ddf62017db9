import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TestContext } from 'vitest';

type Test = Pick<TestContext, 'skip' | 'task'>;

/** `.ci/run` installs everything that the tests need and sets this, so there a skip would hide a fault. */
const everythingIsInstalled = Boolean(process.env.REACH_TEST_ALL);

function skip(test: Test, reason: string): never {
  // Written directly, since the default reporter only counts skipped tests.
  process.stderr.write(`SKIPPED ${test.task.file.name} > ${test.task.name}: needs ${reason}\n`);
  return test.skip(`needs ${reason}`);
}

/** The path of a program on PATH, if it is there. For a `beforeAll`; the tests themselves call `needsProgram`. */
export function findProgram(name: string) {
  const paths = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));
  return paths.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/** Skips the test, saying that it needs `what`, unless `present` is truthy. Under `.ci/run` it fails instead. */
export function needs(test: Test, present: unknown, what: string): asserts present {
  if (present) return;
  if (everythingIsInstalled) throw new Error(`This test needs ${what}, which .ci/run should have installed.`);
  skip(test, what);
}

/**
 * The path of a system program that the test needs.
 * @example test('runs in a sandbox', (context) => { const bwrap = needsProgram(context, 'bwrap'); … });
 */
export function needsProgram(test: Test, name: string) {
  const path = findProgram(name);
  needs(test, path, `the program ${name}`);
  return path;
}

/**
 * Runs `fetchModel`, which gets a model from the cache or the hub, and gives its result. The test is skipped if the
 * download fails. Under `.ci/run` that is a failure, unless the hub refused: the project has no say in that.
 */
export async function needsDownload<T>(test: Test, fetchModel: () => Promise<T>) {
  try {
    return await fetchModel();
  } catch (error) {
    if (error.code === 'local_model_unavailable') skip(test, `a model download. ${error.message}`);
    needs(test, error.code !== 'local_download_failed', `a model download. ${error.message}`);
    throw error;
  }
}
