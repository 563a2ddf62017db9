import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadSuite, runSuite } from 'agent-reach/evals';
import { scriptedModel } from 'agent-reach/testing';
import { stringify } from 'yaml';
import '../support/replay-on-close.js';
import { scratchFolder } from '../support/runtime.js';

/** Writes a suite to a file, and gives its path. */
export function suiteFile(suite) {
  const file = join(scratchFolder(), 'suite.yaml');
  writeFileSync(
    file,
    typeof suite === 'string' || Buffer.isBuffer(suite) ? suite : stringify({ repeats: 1, ...suite }),
  );
  return file;
}

/** A project whose one agent follows a script. */
export function project(script, { agent = {}, ...more } = {}) {
  return { data: scratchFolder(), embedder: 'none', model: scriptedModel(script), agents: { helper: agent }, ...more };
}

/** Runs one case once, and gives its trial. */
export async function trialOf(written, config, settings = {}) {
  const suite = await loadSuite(suiteFile({ cases: [{ id: 'one', input: 'Go', ...written }], ...settings }));
  return (await runSuite(suite, { config })).trials[0];
}
